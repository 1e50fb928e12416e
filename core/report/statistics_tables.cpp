#include <map>

#include "core/report/labels.h"
#include "core/report/table_builder.h"
#include "core/report/tables.h"

namespace ranklane {

Table gpuTimeTable(const StudyPointer& study, const std::vector<GpuTime>& gpus) {
    struct Item {
        WorkerId worker;
        std::optional<int> device;
        TimeSplit split;
    };
    std::vector<Item> rows;
    rows.reserve(gpus.size());
    for (const GpuTime& gpu : gpus) rows.push_back({gpu.worker, gpu.device, gpu.whole});
    return TableBuilder(std::move(rows), study)
        .addRank(&Item::worker)
        .add("device", "GPU", Unit::Id, &Item::device)
        .addSplit(&Item::split)
        .addProcess(&Item::worker)
        .addAttempt(&Item::worker)
        .done();
}

Table gpuStepsTable(const StudyPointer& study, const std::vector<GpuTime>& gpus) {
    struct Item {
        WorkerId worker;
        std::optional<int> device;
        std::int64_t step;
        TimeSplit split;
    };
    std::vector<Item> rows;
    for (const GpuTime& gpu : gpus) {
        for (const GpuTime::OfStep& step : gpu.steps)
            rows.push_back({gpu.worker, gpu.device, step.number, step.split});
    }
    return TableBuilder(std::move(rows), study)
        .addRank(&Item::worker)
        .add("device", "GPU", Unit::Id, &Item::device)
        .add("step", "Step", Unit::Id, &Item::step)
        .addSplit(&Item::split)
        .addProcess(&Item::worker)
        .addAttempt(&Item::worker)
        .done();
}

Table namesTable(std::vector<NameStatistics> names) {
    using Item = NameStatistics;
    return TableBuilder(std::move(names))
        .add("name", "Name", Unit::Text, &Item::name)
        .add("count", "Count", Unit::Count, &Item::count)
        .add("total_ns", "Total", Unit::Duration, &Item::total)
        .add("self_ns", "Self", Unit::Duration, &Item::self)
        .add("mean_ns", "Mean", Unit::Duration, &Item::mean)
        .add("median_ns", "Median", Unit::Duration, &Item::median)
        .add("p95_ns", "95th pct", Unit::Duration, &Item::p95)
        .add("max_ns", "Max", Unit::Duration, &Item::max)
        .done();
}

Table stepsTable(const StudyPointer& study, const Watch& watch, bool fillsGaps) {
    struct Item {
        WorkerId worker;
        std::uint32_t trace;
        const Step* step;
        std::int32_t before = 0;  ///< How many steps before `step` this row's lies.
    };
    constexpr std::int64_t kMostRowsFromMeans = 1'000'000;
    std::vector<Item> rows;
    for (const StepSeries& series : collectSteps(study->job())) {
        // A file of metrics has no line for a step, so each step between two samples gets their
        // mean.
        const bool isOfMetrics = fillsGaps && study->job().trace(series.trace).isAside;
        for (const Step* step : series.steps) {
            const std::int64_t covered = isOfMetrics && step->duration.value_or(0) > 0
                                             ? step->range.length() / step->duration.value_or(1)
                                             : 1;
            for (std::int64_t left = std::ssize(rows) + covered < kMostRowsFromMeans
                                         ? std::max<std::int64_t>(covered, 1)
                                         : 1;
                 left-- > 0;)
                rows.push_back(
                    {series.worker, series.trace, step, static_cast<std::int32_t>(left)});
        }
    }
    const Study* s = study.get();
    const bool waits = showsWaiting(*study);
    return TableBuilder(std::move(rows), study)
        .addRank(&Item::worker)
        .addProcess(&Item::worker)
        .add("name", waits ? "" : "Name", Unit::Text,
             [s](const Item& row) { return s->job().trace(row.trace).stepNames[row.step->name]; })
        .add("step", "Step", Unit::Id,
             [](const Item& row) { return row.step->number - row.before; })
        .add("duration_ns", "Duration", Unit::Duration,
             [](const Item& row) { return row.step->duration.optional(); })
        .add("without_waiting_ns", waits ? "Without waiting" : "", Unit::Duration,
             [s, waited = std::make_shared<const StepWaits>(*study, watch)](const Item& row) {
                 const bool known = row.step->duration && !s->job().trace(row.trace).calls.empty();
                 return known ? std::optional(*row.step->duration - waited->of(*row.step))
                              : std::nullopt;
             })
        .addAttempt(&Item::worker)
        .add("start_ns", "", Unit::Moment,
             [s](const Item& row) {
                 const Nanos start =
                     s->job().trace(row.trace).isAside && row.step->duration
                         ? row.step->range.end - (row.before + 1) * row.step->duration.value_or(0)
                         : row.step->range.start;
                 return start + s->shift(row.trace, row.step->lane) - s->extent.start;
             })
        .done();
}

Table phasesTable(const StudyPointer& study) {
    return TableBuilder(totalPhases(study->job()), study)
        .add("name", "Phase", Unit::Text, &PhaseTotal::name)
        .add("count", "Count", Unit::Count, &PhaseTotal::count)
        .add("total_ns", "Total", Unit::Duration, &PhaseTotal::total)
        .add("contains_others", "Contains others", Unit::Text, &PhaseTotal::isParent)
        .done();
}

Table searchTable(const StudyPointer& study, const std::shared_ptr<const SearchResult>& result) {
    const Job* job = &study->job();
    const Nanos origin = study->extent.start;
    const auto worker = [job, result](std::uint32_t i) {
        return job->workerOf(
            job->partOf(result->hits[i].slice.trace, result->hits[i].slice.place.lane));
    };
    return TableBuilder(indices(result->hits.size()), study)
        .add("name", "Name", Unit::Text,
             [result](std::uint32_t i) { return result->names[result->hits[i].name]; })
        .addRank(worker)
        .add("lane", "Lane", Unit::Text,
             [job, result](std::uint32_t i) {
                 return job->trace(result->hits[i].slice.trace)
                     .laneTitle(result->hits[i].slice.place.lane);
             })
        .add("start_ns", "Start", Unit::Moment,
             [origin, result](std::uint32_t i) { return result->hits[i].start - origin; })
        .add("duration_ns", "Duration", Unit::Duration,
             [result](std::uint32_t i) {
                 return result->hits[i].duration < 0 ? std::nullopt
                                                     : std::optional(result->hits[i].duration);
             })
        .addProcess(worker)
        .addAttempt(worker)
        .done();
}

Table changesTable(std::vector<Change> changes) {
    // Sizes that round alike are written out, so that no two rows have one name.
    auto uses = std::make_shared<std::map<std::string, int>>();
    for (const Change& change : changes) {
        if (change.subject.bytes) ++(*uses)[titleOf(change.subject)];
    }
    return TableBuilder(std::move(changes))
        .add("section", "", Unit::Text,
             [](const Change& change) { return nameOf(change.subject.section); })
        .add("", "Section", Unit::Text,
             [](const Change& change) {
                 return change.subject.section == Section::Host ? "cpu"
                                                                : nameOf(change.subject.section);
             })
        .add("name", "Name", Unit::Text,
             [uses](const Change& change) {
                 return titleOf(change.subject,
                                change.subject.bytes && uses->at(titleOf(change.subject)) > 1);
             })
        .add("before_ns", "Before", Unit::Duration, &Change::before)
        .add("after_ns", "After", Unit::Duration, &Change::after)
        .add("change_ns", "Change", Unit::Difference, &Change::difference)
        .add("change_percent", "Change %", Unit::Percent, &Change::percent)
        .markAlarming([](const Change& change) {
            return change.isNoise() == false && change.difference() > 0;
        })
        .add("", "Spread", Unit::Duration, &Change::spread)
        .add("", "Noise", Unit::Text,
             [](const Change& change) { return change.isNoise() == true ? "noise" : ""; })
        .add("count_before", "Count before", Unit::Count, &Change::countBefore)
        .add("count_after", "Count after", Unit::Count, &Change::countAfter)
        .add("change_per_call_percent", "Per call", Unit::Percent, &Change::percentPerCall)
        .add("spread_ns", "", Unit::Duration, &Change::spread)
        .add("noise", "", Unit::Text, &Change::isNoise)
        .done();
}

Table twoRanksTable(std::vector<NameOnTwoRanks> rows, const std::array<std::string, 2>& titles) {
    using Both = NameOnTwoRanks;
    return TableBuilder(std::move(rows))
        .add("name", "Name", Unit::Text, &Both::name)
        .add("on", "On", Unit::Text, [](const Both& row) { return row.isOnGpu ? "GPU" : "CPU"; })
        .add("first_ns", titles[0].c_str(), Unit::Duration,
             [](const Both& row) { return row.times[0]; })
        .add("second_ns", titles[1].c_str(), Unit::Duration,
             [](const Both& row) { return row.times[1]; })
        .add("difference_ns", "Difference", Unit::Difference, &Both::difference)
        .add("first_count", "Calls", Unit::Count, [](const Both& row) { return row.counts[0]; })
        .add("second_count", "against", Unit::Count, [](const Both& row) { return row.counts[1]; })
        .done();
}

}  // namespace ranklane
