#include "core/analysis/overview.h"

#include <fmt/format.h>

namespace ranklane {

Overview overviewOf(const Study& study) {
    constexpr std::size_t kBuckets = Activity::kBuckets;
    Overview overview(kBuckets);
    for (const JobRank& rank : study.job().ranks()) {
        for (const GroupRef part : rank.parts) {
            const TimeRange own = study.job().trace(part.trace).view.shifted(study.shift(part));
            if (own.empty()) continue;
            const double offset =
                ratio(own.start - study.view.start, study.view.length()) * kBuckets;
            const double scale = ratio(own.length(), study.view.length());
            for (std::size_t channel = 0; channel < 3; ++channel) {
                const std::vector<std::uint8_t>& levels =
                    study.job().group(part).activity.channels.at(channel);
                for (std::size_t i = 0; i < levels.size(); ++i) {
                    // Split between two buckets, or unequal grids would show as stripes.
                    const double at =
                        std::clamp(offset + static_cast<double>(i) * scale, 0.0, kBuckets - 1.0);
                    const auto bucket = static_cast<std::size_t>(at);
                    const double inFirst = std::min(scale, static_cast<double>(bucket + 1) - at);
                    overview[bucket].at(channel) += static_cast<float>(levels[i] * inFirst);
                    overview[std::min(bucket + 1, kBuckets - 1)].at(channel) +=
                        static_cast<float>(levels[i] * (scale - inFirst));
                }
            }
        }
    }
    float tallest = 1e-9F;
    for (const auto& bucket : overview)
        tallest = std::max(tallest, bucket[0] + bucket[1] + bucket[2]);
    for (auto& bucket : overview) {
        for (float& level : bucket) level /= tallest;
    }
    return overview;
}

std::vector<BandwidthCurve> bandwidthBySize(const Study& study) {
    // Groups with one description and size, such as a mesh's tensor-parallel groups, share a curve.
    std::map<std::string, std::map<std::int64_t, std::vector<std::pair<double, CollectiveId>>>>
        samples;
    for (const CollectiveId id : study.listed) {
        const Figures& figures = study.figures[id];
        const auto bandwidth = figures.busBandwidth(study.collective(id).op);
        if (!bandwidth || !figures.bytes) continue;
        const ProcessGroup& group = study.groupOf(id).stated;

        samples[fmt::format("{} · {}{}", nameOf(study.collective(id).op),
                            group.isDescribed() ? group.description : group.title(),
                            figures.partial ? " (at least)" : "")][*figures.bytes]
            .emplace_back(*bandwidth, id);
    }
    std::vector<BandwidthCurve> curves;
    for (auto& [title, bySize] : samples) {
        curves.push_back({title});
        for (auto& [bytes, measured] : bySize) {
            std::ranges::sort(measured);
            const auto [bandwidth, id] = measured[measured.size() / 2];
            curves.back().points.push_back({bytes, bandwidth, measured.size(), id});
        }
    }
    return curves;
}

}  // namespace ranklane
