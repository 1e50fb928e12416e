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

void packBand(std::vector<Slice> slices, std::span<const Label> labels, std::vector<Row>& rows) {
    if (!std::ranges::is_sorted(slices, kParentsFirst))
        std::ranges::stable_sort(slices, kParentsFirst);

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
