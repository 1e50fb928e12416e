#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/model/run_tree.h"

namespace ranklane {

/// Slices sorted by both start and end: none lies inside another, and neighbours hardly overlap.
///
/// The tree is implicit: level 0 sums up 16 slices a node and each level above sums up 4 nodes,
/// which costs about 3 bytes a slice. Overlap and hit queries take O(log n). `visit` takes time
/// in proportion to the columns of the picture, however many slices lie under them.
class IntervalTree {
public:
    /// The slices of one of `parts`.
    static constexpr std::size_t kPartSize = 256;

    IntervalTree(std::vector<Slice> slices, std::span<const Label> labels);

    std::span<const Slice> slices() const { return slices_; }
    KindMask kinds() const { return runs_.kinds(); }
    std::size_t memoryBytes() const;

    /// The slices that share a moment with `range`, ends included.
    std::span<const Slice> overlapping(TimeRange range) const;

    /// The index of the slice under `time`, else of the nearest one within `tolerance`.
    std::optional<std::size_t> nearest(Nanos time, Nanos tolerance) const;

    /// Reports, in order, everything that touches the range: as `onRun(Run)` where a whole node
    /// fits the grain and holds only wanted kinds, else as `onSlice(Slice)`. Nodes with no wanted
    /// kind are passed over; single slices of other kinds are the caller's to ignore.
    template <class OnSlice, class OnRun>
    void visit(const RunQuery& query, OnSlice&& onSlice, OnRun&& onRun) const {
        runs_.visit(
            query, [&](std::size_t leaf) { visitLeaf(leaf, query, onSlice, onRun); }, onRun);
    }

    /// The nodes of 256 slices, from which a row of many trees makes its outline.
    std::span<const Run> parts() const { return runs_.level(kPartHeight); }
    /// Like `visit`, within one of `parts`.
    template <class OnSlice, class OnRun>
    void visitPart(std::size_t part, const RunQuery& query, OnSlice&& onSlice,
                   OnRun&& onRun) const {
        runs_.visit(
            kPartHeight, part, query,
            [&](std::size_t leaf) { visitLeaf(leaf, query, onSlice, onRun); }, onRun);
    }

private:
    static constexpr std::size_t kLeafSize = 16;
    static constexpr std::size_t kPartHeight = 2;
    static_assert(kPartSize == kLeafSize * RunTree::kFanOut * RunTree::kFanOut);

    /// Sums up four slices at a time where they fit half the grain. That is not worth storing, but
    /// it is far cheaper than reporting each.
    template <class OnSlice, class OnRun>
    void visitLeaf(std::size_t leaf, const RunQuery& query, OnSlice& onSlice, OnRun& onRun) const {
        const KindMask kinds = runs_.leaves()[leaf].kinds;
        const bool allWanted = (kinds & ~query.wanted) == 0;
        const Slice* slice = slices_.data() + leaf * kLeafSize;
        const Slice* const stop = slices_.data() + std::min((leaf + 1) * kLeafSize, slices_.size());
        while (slice < stop) {
            if (!allWanted || stop - slice < 4 || slice[3].end - slice->start > query.grain / 2) {
                if (query.range.touches(slice->range())) onSlice(*slice);
                ++slice;
                continue;
            }
            Run run{slice->start, slice[3].end, 0, 0, slice->label, kinds};
            for (const Slice* const last = slice + 4; slice < last; ++slice) {
                const Nanos length = slice->end - slice->start;
                run.busy += length;
                run.longest = length > run.longestLength ? slice->label : run.longest;
                run.longestLength = std::max(run.longestLength, length);
            }
            if (query.range.touches({run.start, run.end})) onRun(run);
        }
    }

    std::vector<Slice> slices_;
    RunTree runs_;
};

}  // namespace ranklane
