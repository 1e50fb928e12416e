#include "core/model/row_packing.h"

namespace ranklane {

void RowPacker::add(const Slice& slice) {
    Band& band = (*labels_)[slice.label].kind == Kind::GpuAnnotation ? annotations_ : work_;
    std::vector<Nanos>& openEnds = band.openEnds;
    while (!openEnds.empty() && openEnds.back() <= slice.start) openEnds.pop_back();
    if (!openEnds.empty() && slice.end > openEnds.back()) return addOverflow(band, slice);
    if (band.byDepth.size() == openEnds.size()) band.byDepth.emplace_back(cache_, labels_);
    band.byDepth[openEnds.size()].add(slice);
    openEnds.push_back(slice.end);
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
