#pragma once

#include <queue>

#include "core/model/row.h"

namespace ranklane {

struct ParentsFirst {
    bool operator()(const Slice& a, const Slice& b) const {
        return a.start != b.start ? a.start < b.start : a.end > b.end;
    }
};

/// Lays a lane's slices out in rows whose slices follow each other. They must come ParentsFirst.
///
/// A slice inside another goes to the row below it; of two with equal times, the first is the
/// parent. Slices that cross by more than a few microseconds go to overflow rows, never away. GPU
/// annotations get rows of their own beneath all work, so that they push no kernel down.
class RowPacker {
public:
    RowPacker(BlockCache& cache, Labels labels) : cache_(cache), labels_(std::move(labels)) {}

    void add(const Slice& slice);
    std::vector<Row> finish();

private:
    template <class T>
    using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;
    struct Band {
        std::vector<TimeRange> open;  ///< Outermost first.
        std::vector<RowBuilder> byDepth;
        std::vector<RowBuilder> overflow;
        MinHeap<std::pair<Nanos, std::size_t>> busyOverflow;  ///< Until when, and which.
        MinHeap<std::size_t> freeOverflow;
    };

    void addOverflow(Band& band, const Slice& slice);

    BlockCache& cache_;
    Labels labels_;
    Band work_;
    Band annotations_;
};

}  // namespace ranklane
