#include "core/model/row_packing.h"

#include <queue>

namespace ranklane {
namespace {

constexpr auto kParentsFirst = [](const Slice& a, const Slice& b) {
    return a.start != b.start ? a.start < b.start : a.end > b.end;
};

/// Hands out the lowest row that is free, for slices that arrive in order of start.
class FirstFit {
public:
    std::uint32_t place(const Slice& slice) {
        for (; !busy_.empty() && busy_.top().first <= slice.start; busy_.pop()) {
            free_.push(busy_.top().second);
        }
        if (free_.empty()) free_.push(rows_++);
        const std::uint32_t row = free_.top();
        free_.pop();
        busy_.emplace(slice.end, row);
        return row;
    }
    std::uint32_t rows() const { return rows_; }

private:
    template <class T>
    using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;
    MinHeap<std::pair<Nanos, std::uint32_t>> busy_;
    MinHeap<std::uint32_t> free_;
    std::uint32_t rows_ = 0;
};

/// Producers write a few long sorted runs, one for each thread or kind of event. Merging those
/// costs far less than sorting. It is stable, and O(n log n) whatever the input.
void sortByMergingRuns(std::vector<Slice>& slices) {
    std::vector<std::vector<Slice>::iterator> bounds = {slices.begin()};
    while (bounds.back() != slices.end()) {
        bounds.push_back(std::is_sorted_until(bounds.back(), slices.end(), kParentsFirst));
        if (bounds.size() > 1000 + slices.size() / 64)
            return void(std::ranges::stable_sort(slices, kParentsFirst));
    }
    const std::size_t runs = bounds.size() - 1;
    for (std::size_t width = 1; width < runs; width *= 2) {
        for (std::size_t i = 0; i + width < runs; i += 2 * width) {
            const auto middle = bounds[i + width];
            // Only the part in which the two runs overlap has to move.
            std::inplace_merge(std::upper_bound(bounds[i], middle, *middle, kParentsFirst), middle,
                               std::lower_bound(middle, bounds[std::min(i + 2 * width, runs)],
                                                *(middle - 1), kParentsFirst),
                               kParentsFirst);
        }
    }
}

void packBand(std::vector<Slice> slices, std::span<const Label> labels, std::vector<Row>& rows) {
    sortByMergingRuns(slices);

    constexpr std::uint32_t kOverflow = 1U << 31;
    std::vector<std::uint32_t> rowOf(slices.size());
    std::vector<Nanos> openEnds;
    std::uint32_t depths = 0;
    FirstFit overflow;
    for (std::size_t i = 0; i < slices.size(); ++i) {
        while (!openEnds.empty() && openEnds.back() <= slices[i].start) openEnds.pop_back();
        if (!openEnds.empty() && slices[i].end > openEnds.back()) {
            rowOf[i] = kOverflow | overflow.place(slices[i]);
            continue;
        }
        rowOf[i] = static_cast<std::uint32_t>(openEnds.size());
        depths = std::max(depths, rowOf[i] + 1);
        openEnds.push_back(slices[i].end);
    }

    // Rows are sized exactly: they are most of a trace's memory.
    std::vector<std::size_t> counts(depths + overflow.rows());
    for (std::uint32_t& row : rowOf) {
        if (row >= kOverflow) row = depths + (row - kOverflow);
        ++counts[row];
    }
    std::vector<std::vector<Slice>> packed(counts.size());
    for (std::size_t row = 0; row < counts.size(); ++row) packed[row].reserve(counts[row]);
    for (std::size_t i = 0; i < slices.size(); ++i) packed[rowOf[i]].push_back(slices[i]);
    slices = std::vector<Slice>();
    for (std::size_t row = 0; row < packed.size(); ++row) {
        rows.push_back({IntervalTree(std::move(packed[row]), labels), row > 0 && row < depths});
    }
}

}  // namespace

std::vector<Row> packRows(std::vector<Slice> slices, std::span<const Label> labels) {
    std::vector<Slice> annotations;
    std::erase_if(slices, [&](const Slice& slice) {
        if (labels[slice.label].kind != Kind::GpuAnnotation) return false;
        annotations.push_back(slice);
        return true;
    });
    std::vector<Row> rows;
    packBand(std::move(slices), labels, rows);
    packBand(std::move(annotations), labels, rows);
    return rows;
}

}  // namespace ranklane
