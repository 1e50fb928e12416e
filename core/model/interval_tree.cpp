#include "core/model/interval_tree.h"

namespace ranklane {
namespace {

using Run = IntervalTree::Run;

struct Level {
    std::vector<Run> runs;
    std::vector<Nanos> longest;  ///< Needed only to build the level above.
};

/// Sums up `count` children, `width` to a node. `child(i)` gives a Run and its longest duration.
template <class Child>
Level summarise(std::size_t count, std::size_t width, Child child) {
    Level level;
    level.runs.reserve((count + width - 1) / width);
    level.longest.reserve(level.runs.capacity());
    for (std::size_t first = 0; first < count; first += width) {
        auto [sum, longest] = child(first);
        for (std::size_t i = first + 1; i < std::min(first + width, count); ++i) {
            const auto [run, duration] = child(i);
            sum.end = run.end;
            sum.busy += run.busy;
            sum.kinds |= run.kinds;
            if (duration > longest) {
                longest = duration;
                sum.longest = run.longest;
            }
        }
        level.runs.push_back(sum);
        level.longest.push_back(longest);
    }
    return level;
}

}  // namespace

IntervalTree::IntervalTree(std::vector<Slice> slices, std::span<const Label> labels)
    : slices_(std::move(slices)) {
    if (slices_.empty()) return;
    Level level = summarise(slices_.size(), kLeafSize, [&](std::size_t i) {
        const Slice& slice = slices_[i];
        const Nanos length = slice.end - slice.start;
        return std::pair{
            Run{slice.start, slice.end, length, slice.label, maskOf(labels[slice.label].kind)},
            length};
    });
    while (level.runs.size() > 1) {
        Level above = summarise(level.runs.size(), kFanOut, [&](std::size_t i) {
            return std::pair{level.runs[i], level.longest[i]};
        });
        levels_.push_back(std::move(level.runs));
        level = std::move(above);
    }
    levels_.push_back(std::move(level.runs));
}

std::size_t IntervalTree::memoryBytes() const {
    std::size_t bytes = sizeof(*this) + slices_.capacity() * sizeof(Slice);
    for (const auto& level : levels_)
        bytes += sizeof(std::vector<Run>) + level.size() * sizeof(Run);
    return bytes;
}

std::span<const Slice> IntervalTree::overlapping(TimeRange range) const {
    const auto first = std::partition_point(slices_.begin(), slices_.end(),
                                            [&](const Slice& s) { return s.end < range.start; });
    const auto last = std::partition_point(first, slices_.end(),
                                           [&](const Slice& s) { return s.start <= range.end; });
    return {first, last};
}

std::optional<std::size_t> IntervalTree::nearest(Nanos time, Nanos tolerance) const {
    const auto after = static_cast<std::size_t>(
        std::partition_point(slices_.begin(), slices_.end(),
                             [&](const Slice& s) { return s.start <= time; }) -
        slices_.begin());
    std::optional<std::size_t> best;
    Nanos bestDistance = tolerance + 1;
    if (after > 0) {
        const Nanos distance = std::max<Nanos>(0, time - slices_[after - 1].end);
        if (distance < bestDistance) {
            best = after - 1;
            bestDistance = distance;
        }
    }
    if (after < slices_.size() && slices_[after].start - time < bestDistance) best = after;
    return best;
}

}  // namespace ranklane
