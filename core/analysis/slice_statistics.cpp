#include "core/analysis/slice_statistics.h"

#include <functional>

#include "core/analysis/median.h"
#include "core/analysis/slice_relations.h"
#include "core/base/string_pool.h"

namespace ranklane {
namespace {

constexpr std::size_t kBins = 40;

/// Calls `visit(trace, detail, place, slice)`, trace by trace.
template <class Visit>
void forEachSlice(const Study& study, const Scope& scope, const CancelToken& cancel, Visit visit) {
    for (std::uint32_t t = 0; t < study.job().traces().size(); ++t) {
        const Trace& trace = study.job().trace(t);
        DetailSlot::Pointer detail;
        for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
            const bool chosen =
                scope.lanes.empty() ? !trace.lanes[lane].derived : scope.lanes.contains({t, lane});
            if (!chosen || (trace.lanes[lane].kinds & scope.kinds) == 0 ||
                (scope.gpuOnly && !trace.processOf(lane).isGpu))
                continue;
            if (!detail) detail = trace.detail->get();
            for (std::uint32_t row = 0; row < detail->lanes[lane].size(); ++row) {
                cancel.check();
                for (const Slice& slice : detail->lanes[lane][row].tree.overlapping(
                         scope.range.shifted(-study.shift(t, lane)))) {
                    const Label& label = detail->labels[slice.label];
                    const bool timed = label.form == Form::Span && !slice.unfinished() &&
                                       slice.start >= trace.view.start;
                    if (timed && (maskOf(label.kind) & scope.kinds) != 0)
                        visit(t, *detail, detail->placeOf(lane, row, slice), slice);
                }
            }
        }
    }
}

}  // namespace

std::vector<NameStatistics> statisticsByName(const Study& study, const Scope& scope,
                                             const CancelToken& cancel) {
    StringPool names;
    std::vector<NameStatistics> rows;
    std::vector<std::vector<Nanos>> durations;
    std::uint32_t currentTrace = kNone;
    std::vector<std::uint32_t> rowOfLabel;
    forEachSlice(
        study, scope, cancel,
        [&](std::uint32_t trace, const Detail& detail, SlicePlace place, const Slice& slice) {
            if (std::exchange(currentTrace, trace) != trace)
                rowOfLabel.assign(detail.labels.size(), kNone);
            std::uint32_t& row = rowOfLabel[slice.label];
            if (row == kNone) row = names.intern(detail.labels[slice.label].name);
            if (row == rows.size()) {
                rows.push_back({detail.labels[slice.label].name});
                durations.emplace_back();
            }
            durations[row].push_back(slice.duration());
            rows[row].total = saturatingSum(rows[row].total, slice.duration());
            rows[row].self = saturatingSum(rows[row].self, selfTime(detail, place));
        });
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i].count = std::ssize(durations[i]);
        rows[i].median = median(durations[i]);
        rows[i].p95 = quantile(durations[i], 0.95);
        rows[i].max = std::ranges::max(durations[i]);
    }
    std::ranges::sort(rows, [](const NameStatistics& a, const NameStatistics& b) {
        return std::tie(b.total, a.name) < std::tie(a.total, b.name);
    });
    return rows;
}

Histogram histogramOf(const Study& study, const Scope& scope, std::string_view name,
                      const CancelToken& cancel) {
    Histogram histogram;
    std::vector<Instance>& instances = histogram.instances;
    forEachSlice(
        study, scope, cancel,
        [&](std::uint32_t trace, const Detail& detail, SlicePlace place, const Slice& slice) {
            if (detail.labels[slice.label].name == name)
                instances.push_back({{trace, place}, slice.duration()});
        });
    if (instances.empty()) return histogram;
    std::ranges::stable_sort(instances, {}, &Instance::duration);
    histogram.logarithmic = instances.back().duration / 20 > instances.front().duration;
    const auto scaled = [&](const Instance& each) {
        return histogram.logarithmic ? std::log1p(static_cast<double>(each.duration))
                                     : static_cast<double>(each.duration);
    };
    const double low = scaled(instances.front());
    const double width = (scaled(instances.back()) - low) / kBins;
    for (std::size_t bin = 0; bin < (width > 0 ? kBins : 1); ++bin) {
        const auto first =
            std::ranges::lower_bound(instances, low + width * static_cast<double>(bin), {}, scaled);
        histogram.binStarts.push_back(static_cast<std::size_t>(first - instances.begin()));
    }
    histogram.binStarts.push_back(instances.size());
    return histogram;
}

}  // namespace ranklane
