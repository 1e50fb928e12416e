#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/model/slice.h"

namespace ranklane {

/// Neighbouring slices of one row, summed up.
struct Run {
    Nanos start = 0;
    Nanos end = 0;
    Nanos busy = 0;
    Nanos longestLength = 0;
    LabelId longest = 0;  ///< The label of the longest slice.
    KindMask kinds = 0;

    /// Takes in the run that follows it.
    void extend(const Run& next) {
        busy += std::max<Nanos>(0, next.busy - (end > next.start ? end - next.start : 0));
        end = next.end;
        kinds |= next.kinds;
        if (next.longestLength <= longestLength) return;
        longestLength = next.longestLength;
        longest = next.longest;
    }
};

/// What a picture wants of a row. A run no longer than `grain` is drawn whole.
struct RunQuery {
    TimeRange range;
    Nanos grain = 0;
    KindMask wanted = kAllKinds;
};

/// An implicit tree over runs in order of start and end: each level sums up 4 of the one below.
class RunTree {
public:
    static constexpr std::size_t kFanOut = 4;

    RunTree() = default;
    explicit RunTree(std::vector<Run> leaves);

    /// A level that does not exist gives the root.
    std::span<const Run> level(std::size_t height) const {
        return levels_.empty() ? std::span<const Run>() : levels_[std::min(height, top())];
    }
    std::span<const Run> leaves() const { return level(0); }
    KindMask kinds() const { return levels_.empty() ? 0 : levels_.back().front().kinds; }
    std::size_t memoryBytes() const;

    /// Reports, in order, what touches the range under node `index` of `height`: as `onRun(Run)`
    /// where a node fits the grain and holds only wanted kinds, else as `onLeaf(its index)`. Nodes
    /// with no wanted kind are passed over. It takes time in proportion to the picture's columns.
    template <class OnLeaf, class OnRun>
    void visit(std::size_t height, std::size_t index, const RunQuery& query, OnLeaf&& onLeaf,
               OnRun&& onRun) const {
        if (!levels_.empty()) descend(std::min(height, top()), index, 1, query, onLeaf, onRun);
    }
    template <class OnLeaf, class OnRun>
    void visit(const RunQuery& query, OnLeaf&& onLeaf, OnRun&& onRun) const {
        visit(SIZE_MAX, 0, query, onLeaf, onRun);
    }

private:
    std::size_t top() const { return levels_.size() - 1; }

    template <class OnLeaf, class OnRun>
    void descend(std::size_t height, std::size_t first, std::size_t count, const RunQuery& query,
                 OnLeaf& onLeaf, OnRun& onRun) const {
        const std::vector<Run>& nodes = levels_[height];
        for (std::size_t i = first; i < std::min(first + count, nodes.size()); ++i) {
            const Run& run = nodes[i];
            if (!query.range.touches({run.start, run.end}) || (run.kinds & query.wanted) == 0)
                continue;
            if (run.end - run.start <= query.grain && (run.kinds & ~query.wanted) == 0) {
                onRun(run);
            } else if (height > 0) {
                descend(height - 1, i * kFanOut, kFanOut, query, onLeaf, onRun);
            } else {
                onLeaf(i);
            }
        }
    }

    std::vector<std::vector<Run>> levels_;  ///< The last holds only the root.
};

}  // namespace ranklane
