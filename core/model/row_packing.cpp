#include "core/model/row_packing.h"

namespace ranklane {
namespace {

/// Timestamps are this uneven, so that one slice often seems to start before the last has ended.
bool overlapsSlightly(TimeRange earlier, TimeRange later) {
    const Nanos overlap = earlier.end - later.start;
    return overlap <= 20 * kMicrosecond && overlap * 10 <= earlier.length() &&
           later.start + overlap * 10 <= later.end;
}

}  // namespace

void RowPacker::add(const Slice& slice) {
    Band& band = (*labels_)[slice.label].kind == Kind::GpuAnnotation ? annotations_ : work_;
    std::vector<TimeRange>& open = band.open;
    while (!open.empty() && open.back().end <= slice.start) open.pop_back();
    if (!open.empty() && slice.end > open.back().end) {
        const auto crossed = std::ranges::partition_point(
            open, [&](TimeRange each) { return each.end >= slice.end; });
        if (!overlapsSlightly(*crossed, slice.range())) return addOverflow(band, slice);
        open.erase(crossed, open.end());
    }
    if (band.byDepth.size() == open.size()) band.byDepth.emplace_back(cache_, labels_);
    RowBuilder& row = band.byDepth[open.size()];
    if (slice.start < row.lastEnd() && !overlapsSlightly({-kMaxTime, row.lastEnd()}, slice.range()))
        return addOverflow(band, slice);
    row.add(slice);
    open.push_back(slice.range());
}

/// Takes the lowest row that is free.
void RowPacker::addOverflow(Band& band, const Slice& slice) {
    for (auto& busy = band.busyOverflow; !busy.empty() && busy.top().first <= slice.start;
         busy.pop())
        band.freeOverflow.push(busy.top().second);
    if (band.freeOverflow.empty()) {
        band.freeOverflow.push(band.overflow.size());
        band.overflow.emplace_back(cache_, labels_);
    }
    const std::size_t row = band.freeOverflow.top();
    band.freeOverflow.pop();
    band.busyOverflow.emplace(slice.end, row);
    band.overflow[row].add(slice);
}

std::vector<Row> RowPacker::finish() {
    std::vector<Row> rows;
    for (Band* band : {&work_, &annotations_}) {
        for (RowBuilder& row : band->byDepth)
            rows.push_back(row.finish(&row != &band->byDepth.front()));
        for (RowBuilder& row : band->overflow) rows.push_back(row.finish(false));
    }
    return rows;
}

}  // namespace ranklane
