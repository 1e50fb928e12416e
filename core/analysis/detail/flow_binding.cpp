#include "core/analysis/detail/flow_binding.h"

#include "core/base/sort_unique.h"

namespace ranklane {

std::optional<PlacedSlice> sliceOfPoint(DetailReader& detail, const FlowPoint& point) {
    const bool next = point.role == FlowRole::EndAtNext;
    std::optional<PlacedSlice> best;
    std::pair<Nanos, Nanos> bestCost;
    const auto consider = [&](const PlacedSlice& placed) {
        const Slice& slice = placed.slice;
        const Label& label = detail.label(slice);
        if (label.form == Form::Instant || (next && slice.start < point.time)) return true;
        const Nanos penalty =
            label.kind == Kind::GpuAnnotation && !label.takesArrows ? kMaxTime : 0;
        const std::pair cost(penalty + std::min(kMaxTime, std::abs(slice.start - point.time)),
                             next ? slice.start - slice.end : slice.end - slice.start);
        if (!best || cost < bestCost || (cost == bestCost && !next))
            std::tie(best, bestCost) = std::pair(placed, cost);
        return !next;
    };
    for (std::uint32_t row = 0; row < detail.rowCount(point.lane); ++row) {
        if (next)
            detail.forEach(point.lane, row, {point.time, kOpenEnd}, consider);
        else
            detail.forEachAt(point.lane, row, point.time, consider);
    }
    return best;
}

void forEachArrow(std::vector<FlowPoint>& points, const OnArrow& arrow) {
    const auto starts = [](const FlowPoint& point) { return point.role == FlowRole::Start; };
    // GPU and host clocks differ a little, so a kernel can seem to precede its only launch.
    const bool oneStart = std::ranges::count_if(points, starts) == 1;
    const auto order = [&](const FlowPoint& point) {
        return std::pair(oneStart && starts(point) ? -kOpenEnd : point.time, !starts(point));
    };
    sortIfNeeded(points, order);
    const FlowPoint* source = nullptr;
    for (const FlowPoint& point : points) {
        if (source != nullptr && !starts(point)) arrow(*source, point);
        if (starts(point) || point.role == FlowRole::Step) source = &point;
    }
}

}  // namespace ranklane
