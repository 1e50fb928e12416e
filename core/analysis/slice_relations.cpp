#include "core/analysis/slice_relations.h"

#include <map>

#include "core/text/strings.h"

namespace ranklane {
namespace {

using FlowKey = std::pair<std::uint64_t, LabelId>;

/// More than this many flow points under one slice belong to its children.
constexpr std::size_t kMostPoints = 20'000;

/// A point belongs to the innermost slice around it, and by preference to one that starts there.
std::optional<SlicePlace> bind(const Detail& detail, const FlowPoint& point) {
    const bool next = point.role == FlowRole::EndAtNext;
    std::optional<SlicePlace> best;
    std::pair<Nanos, Nanos> bestCost;
    const std::vector<Row>& rows = detail.lanes[point.lane];
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        for (const Slice& slice :
             rows[row].tree.overlapping({point.time, next ? kOpenEnd : point.time})) {
            const Label& label = detail.labels[slice.label];
            if (label.form == Form::Instant || (next && slice.start < point.time)) continue;
            const Nanos penalty =
                label.kind == Kind::GpuAnnotation && label.category != "cuda_sync" ? kMaxTime : 0;
            const std::pair cost(penalty + std::min(kMaxTime, std::abs(slice.start - point.time)),
                                 next ? slice.start - slice.end : slice.end - slice.start);
            if (!best || cost < bestCost || (cost == bestCost && !next))
                std::tie(best, bestCost) = std::pair(detail.placeOf(point.lane, row, slice), cost);
            if (next) break;
        }
    }
    return best;
}

/// Calls `arrow(from, to)` for the points of one id. A start may have many ends, as a CUDA graph's
/// launch has, and an id may be used again after it ended.
template <class Arrow>
void forEachArrow(std::vector<const FlowPoint*>& points, Arrow arrow) {
    const auto starts = [](const FlowPoint* point) { return point->role == FlowRole::Start; };
    std::ranges::stable_sort(
        points, {}, [&](const FlowPoint* point) { return std::pair(point->time, !starts(point)); });
    // GPU and host clocks differ a little, so a kernel can seem to precede its only launch.
    if (std::ranges::count_if(points, starts) == 1) std::ranges::stable_partition(points, starts);
    const FlowPoint* source = nullptr;
    for (const FlowPoint* point : points) {
        if (source != nullptr && !starts(point)) arrow(*source, *point);
        if (starts(point) || point->role == FlowRole::Step) source = point;
    }
}

/// The arrows of every flow with a point in `place`'s lane and time for which `wanted` holds.
template <class Wanted, class Arrow>
void forEachArrowAt(const Detail& detail, SlicePlace place, Wanted wanted, Arrow arrow) {
    const Slice& slice = detail.at(place);
    const Nanos previousStart =
        place.index > 0 ? detail.row(place).slices()[place.index - 1].start : -kOpenEnd;
    std::map<FlowKey, std::vector<const FlowPoint*>> flows;
    std::size_t tried = 0;
    for (const FlowPoint& point : detail.flows) {
        if (point.lane != place.lane || point.time > slice.end) continue;
        if (point.time < (point.role == FlowRole::EndAtNext ? previousStart : slice.start))
            continue;
        if ((++tried <= kMostPoints || point.time == slice.start) && wanted(point))
            flows.try_emplace({point.id, LabelId{point.name}});
    }
    if (flows.empty()) return;
    const std::uint64_t lowest = flows.begin()->first.first;
    const std::uint64_t highest = flows.rbegin()->first.first;
    for (const FlowPoint& point : detail.flows) {
        if (point.id < lowest || point.id > highest) continue;
        if (const auto flow = flows.find({point.id, LabelId{point.name}}); flow != flows.end())
            flow->second.push_back(&point);
    }
    for (auto& [key, points] : flows) forEachArrow(points, arrow);
}

}  // namespace

Nanos selfTime(const Detail& detail, SlicePlace place) {
    const Slice& slice = detail.at(place);
    const std::vector<Row>& rows = detail.lanes[place.lane];
    Nanos self = slice.duration();
    if (self == 0 || place.row + 1 == rows.size() || !rows[place.row + 1].nested) return self;
    for (const Slice& child : rows[place.row + 1].tree.overlapping(slice.range())) {
        if (child.start >= slice.start && child.end <= slice.end) self -= child.duration();
    }
    return self;
}

std::vector<SlicePlace> enclosingSlices(const Detail& detail, SlicePlace place) {
    const Slice& inner = detail.at(place);
    const std::vector<Row>& rows = detail.lanes[place.lane];
    std::vector<SlicePlace> around;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        for (const Slice& slice : rows[row].tree.overlapping({inner.start, inner.start})) {
            const bool encloses = slice.end >= inner.end && slice.end > inner.start &&
                                  (row < place.row || slice.range() != inner.range());
            if (encloses && row != place.row)
                around.push_back(detail.placeOf(place.lane, row, slice));
        }
    }
    std::ranges::stable_sort(around, {}, [&](SlicePlace each) {
        return std::pair(detail.at(each).start, -detail.at(each).end);
    });
    return around;
}

std::optional<SlicePlace> sliceStartingAt(const Detail& detail, LaneId lane, Nanos start,
                                          KindMask kinds) {
    for (std::uint32_t row = 0; row < detail.lanes[lane].size(); ++row) {
        for (const Slice& slice : detail.lanes[lane][row].tree.overlapping({start, start})) {
            if (slice.start == start && (maskOf(detail.labels[slice.label].kind) & kinds) != 0)
                return detail.placeOf(lane, row, slice);
        }
    }
    return std::nullopt;
}

FlowLinks flowsOf(const Detail& detail, SlicePlace place) {
    FlowLinks links;
    forEachArrowAt(
        detail, place, [&](const FlowPoint& point) { return bind(detail, point) == place; },
        [&](const FlowPoint& source, const FlowPoint& target) {
            const auto from = bind(detail, source);
            const auto to = bind(detail, target);
            if (!from || !to || from == to) return;
            if (from == place) links.to.push_back(*to);
            if (to == place) links.from.push_back(*from);
        });
    return links;
}

std::vector<SlicePlace> launchChain(const Detail& detail, SlicePlace place,
                                    const FlowLinks& flows) {
    if (flows.from.empty() || (maskOf(detail.labelAt(place).kind) & kGpuWork) == 0) return {};
    std::vector<SlicePlace> chain = enclosingSlices(detail, flows.from.front());
    chain.push_back(flows.from.front());
    return chain;
}

std::optional<SlicePlace> launchedCollective(const Detail& detail, SlicePlace place) {
    const Label& label = detail.labelAt(place);
    const bool wraps = label.name.starts_with("nccl") || label.name.starts_with("c10d::") ||
                       label.name == "record_param_comms";
    if (!wraps && label.kind != Kind::Runtime) return std::nullopt;
    std::optional<SlicePlace> kernel;
    forEachArrowAt(
        detail, place, [](const FlowPoint& point) { return point.role == FlowRole::Start; },
        [&](const FlowPoint&, const FlowPoint& target) {
            const auto to = bind(detail, target);
            if (!kernel && to && detail.labelAt(*to).kind == Kind::Communication) kernel = to;
        });
    return kernel;
}

}  // namespace ranklane
