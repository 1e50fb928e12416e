#include "core/analysis/overview.h"

namespace ranklane {
namespace {

constexpr std::size_t kBuckets = Activity::kBuckets;

/// Adds a file's `levels`, each `scale` buckets wide, from bucket `offset` on. Each is split
/// between two buckets, or unequal grids would show as stripes. It runs millions
/// of times for a large job.
void addLevels(Overview& overview, std::size_t channel, std::span<const std::uint8_t> levels,
               float offset, float scale) {
    for (int i = 0; i < std::ssize(levels); ++i) {
        const float level = levels[static_cast<std::size_t>(i)];
        if (level == 0) continue;
        const float at = std::min(offset + static_cast<float>(i) * scale, kBuckets - 1.0F);
        const auto bucket = static_cast<unsigned>(at);
        const float inFirst = std::min(scale, static_cast<float>(bucket + 1) - at);
        overview[bucket][channel] += level * inFirst;
        overview[bucket + 1][channel] += level * (scale - inFirst);
    }
}

}  // namespace

Overview overviewOf(const Study& study) {
    Overview overview(kBuckets + 1);  // The last takes what rounding pushes past the end.
    for (const JobRank& rank : study.job().ranks()) {
        for (const GroupRef part : rank.parts) {
            const TimeRange own = study.job().trace(part.trace).view.shifted(study.shift(part));
            if (own.empty()) continue;
            const double offset =
                ratio(own.start - study.view.start, study.view.length()) * kBuckets;
            const double scale = ratio(own.length(), study.view.length());
            for (std::size_t channel = 0; channel < 3; ++channel)
                addLevels(overview, channel, study.job().group(part).activity.channels.at(channel),
                          static_cast<float>(offset), static_cast<float>(scale));
        }
    }
    overview.pop_back();

    float tallest = 1e-9F;
    for (const auto& bucket : overview)
        tallest = std::max(tallest, bucket[0] + bucket[1] + bucket[2]);
    for (auto& bucket : overview) {
        for (float& level : bucket) level /= tallest;
    }
    return overview;
}

}  // namespace ranklane
