#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/model/slice.h"

namespace ranklane {

/// One row of a lane: slices that do not overlap, sorted by start (and so by end).
///
/// The tree is implicit: level 0 sums up 16 slices a node and each level above sums up 4 nodes,
/// which costs under 3 bytes a slice. Overlap and hit queries take O(log n). `visit` takes time
/// in proportion to the columns of the picture, however many slices lie under them.
class IntervalTree {
public:
    /// Neighbouring slices, summed up.
    struct Run {
        Nanos start = 0;
        Nanos end = 0;
        Nanos busy = 0;
        LabelId longest = 0;  ///< The label of the longest slice.
        KindMask kinds = 0;
    };

    IntervalTree(std::vector<Slice> slices, std::span<const Label> labels);

    std::span<const Slice> slices() const { return slices_; }
    KindMask kinds() const { return levels_.empty() ? 0 : levels_.back().front().kinds; }
    std::size_t memoryBytes() const;

    /// The slices that share a moment with `range`, ends included.
    std::span<const Slice> overlapping(TimeRange range) const;

    /// The index of the slice under `time`, else of the nearest one within `tolerance`.
    std::optional<std::size_t> nearest(Nanos time, Nanos tolerance) const;

    /// Reports, in order, everything that touches `range`: as `onRun(Run)` where a whole node is
    /// no longer than `grain` and holds only `wanted` kinds, else as `onSlice(Slice)`. Nodes with
    /// no wanted kind are passed over; single slices of other kinds are the caller's to ignore.
    template <class OnSlice, class OnRun>
    void visit(TimeRange range, Nanos grain, KindMask wanted, OnSlice&& onSlice,
               OnRun&& onRun) const {
        if (levels_.empty()) return;
        descend(levels_.size() - 1, 0, {range, grain, wanted}, onSlice, onRun);
    }

private:
    static constexpr std::size_t kLeafSize = 16;
    static constexpr std::size_t kFanOut = 4;

    struct Query {
        TimeRange range;
        Nanos grain;
        KindMask wanted;
    };

    template <class OnSlice, class OnRun>
    void descend(std::size_t level, std::size_t first, const Query& query, OnSlice& onSlice,
                 OnRun& onRun) const {
        const std::vector<Run>& nodes = levels_[level];
        for (std::size_t i = first; i < std::min(first + kFanOut, nodes.size()); ++i) {
            const Run& run = nodes[i];
            if (!query.range.touches({run.start, run.end}) || (run.kinds & query.wanted) == 0) {
                continue;
            }
            if (run.end - run.start <= query.grain && (run.kinds & ~query.wanted) == 0) {
                onRun(run);
            } else if (level > 0) {
                descend(level - 1, i * kFanOut, query, onSlice, onRun);
            } else {
                visitLeaf(i, query, onSlice, onRun);
            }
        }
    }

    /// Sums up four slices at a time where they fit half the grain. That is not worth storing, but
    /// it is far cheaper than reporting each.
    template <class OnSlice, class OnRun>
    void visitLeaf(std::size_t leaf, const Query& query, OnSlice& onSlice, OnRun& onRun) const {
        const KindMask kinds = levels_.front()[leaf].kinds;
        const bool allWanted = (kinds & ~query.wanted) == 0;
        const Slice* slice = slices_.data() + leaf * kLeafSize;
        const Slice* const stop = slices_.data() + std::min((leaf + 1) * kLeafSize, slices_.size());
        while (slice < stop) {
            if (!allWanted || stop - slice < 4 || slice[3].end - slice->start > query.grain / 2) {
                if (query.range.touches(slice->range())) onSlice(*slice);
                ++slice;
                continue;
            }
            Run run{slice->start, slice[3].end, 0, slice->label, kinds};
            Nanos longest = 0;
            for (const Slice* const last = slice + 4; slice < last; ++slice) {
                const Nanos length = slice->end - slice->start;
                run.busy += length;
                run.longest = length > longest ? slice->label : run.longest;
                longest = std::max(longest, length);
            }
            if (query.range.touches({run.start, run.end})) onRun(run);
        }
    }

    std::vector<Slice> slices_;
    std::vector<std::vector<Run>> levels_;  ///< The last level holds only the root.
};

}  // namespace ranklane
