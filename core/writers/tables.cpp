#include "core/writers/tables.h"

#include <fmt/format.h>

#include <numeric>

#include "core/analysis/devices.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

template <class T>
Cell toCell(const T& value) {
    if constexpr (requires { value.has_value(); }) {
        return value ? toCell(*value) : Cell();
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        return static_cast<std::int64_t>(value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        return std::string(value);
    } else {
        return value;
    }
}

std::optional<std::string> unlessEmpty(const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
}
std::optional<std::int64_t> knownSeq(std::int64_t seq) {
    return seq == kNoSeq ? std::nullopt : std::optional(seq);
}

/// Builds a Table over rows that it owns. The rows may point into `study`, which it keeps alive.
template <class Item>
class Over {
public:
    explicit Over(std::vector<Item> rows, StudyPointer study = {})
        : data_(std::make_shared<const Data>(std::move(rows), std::move(study))),
          table_{data_->first.size(), {}} {}

    template <class Get>
    Over& add(const char* key, const char* title, Unit unit, Get get) {
        table_.columns.push_back({key, title, unit, [data = data_, get](std::size_t row) {
                                      return toCell(std::invoke(get, data->first[row]));
                                  }});
        return *this;
    }
    /// A rank's number for scripts, and its title for people.
    template <class GetSlot>
    Over& addRank(GetSlot slot) {
        const Job* job = &data_->second->job();
        add("rank", "", Unit::Id,
            [job, slot](const Item& row) { return job->ranks()[std::invoke(slot, row)].number; });
        return add("", "Rank", Unit::Text, [job, slot](const Item& row) {
            return job->ranks()[std::invoke(slot, row)].title;
        });
    }
    template <class GetSplit>
    Over& addSplit(GetSplit split) {
        const auto part = [split](Nanos TimeSplit::*field) {
            return [split, field](const Item& row) { return std::invoke(split, row).*field; };
        };
        return add("span_ns", "Span", Unit::Duration, part(&TimeSplit::span))
            .add("compute_ns", "Compute", Unit::Duration, part(&TimeSplit::compute))
            .add("comm_ns", "Comm.", Unit::Duration, part(&TimeSplit::comm))
            .add("exposed_comm_ns", "Exposed", Unit::Duration, part(&TimeSplit::exposedComm))
            .add("exposed_copy_ns", "Copies", Unit::Duration, part(&TimeSplit::exposedCopy))
            .add("idle_ns", "Idle", Unit::Duration, part(&TimeSplit::idle));
    }
    /// Adds a column for scripts that says whether the one before is a lower bound; people see a
    /// sign.
    template <class Get>
    Over& addLowerBound(const char* key, Get get) {
        table_.columns.back().isAtLeast = [data = data_, get](std::size_t row) {
            return get(data->first[row]);
        };
        return add(key, "", Unit::Text, get);
    }
    Table done() { return std::move(table_); }

private:
    using Data = std::pair<std::vector<Item>, StudyPointer>;
    std::shared_ptr<const Data> data_;
    Table table_;
};

std::vector<std::uint32_t> indices(std::size_t count) {
    std::vector<std::uint32_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

}  // namespace

Table devicesTable(const StudyPointer& study) {
    using Item = std::pair<RankSlot, const Device*>;
    std::vector<Item> rows;
    for (RankSlot slot = 0; slot < study->job().ranks().size(); ++slot) {
        for (const Device* device : devicesOf(study->job(), slot)) rows.emplace_back(slot, device);
    }
    return Over(std::move(rows), study)
        .addRank(&Item::first)
        .add("id", "GPU", Unit::Id, [](const Item& row) { return row.second->id; })
        .add("name", "Name", Unit::Text,
             [](const Item& row) { return unlessEmpty(row.second->name); })
        .add("memory_bytes", "Memory", Unit::Bytes,
             [](const Item& row) { return row.second->number(device_key::kMemory); })
        .add("compute_capability", "Capability", Unit::Id,
             [](const Item& row) { return row.second->computeCapability(); })
        .add("sms", "SMs", Unit::Count,
             [](const Item& row) { return row.second->number(device_key::kSms); })
        .done();
}

Table problemsTable(std::vector<PathProblem> problems) {
    return Over(std::move(problems))
        .add("path", "File", Unit::Text, &PathProblem::path)
        .add("message", "Cause", Unit::Text, &PathProblem::message)
        .done();
}

Table notesTable(const StudyPointer& study) {
    using Item = std::pair<std::string, ImportNote>;
    const Job& job = study->job();
    std::vector<Item> rows;
    for (const PathProblem& problem : job.failed())
        rows.push_back({problem.path, {"failed", "Not read: " + problem.message, "", 1}});
    for (const ImportNote& note : job.notes().all()) rows.emplace_back("all files", note);
    for (const auto& trace : job.traces()) {
        for (const ImportNote& note : trace->notes.all()) rows.emplace_back(trace->path, note);
    }
    for (const PathProblem& problem : job.skipped())
        rows.push_back({problem.path, {"skipped", "Skipped: " + problem.message + ".", "", 1}});
    return Over(std::move(rows))
        .add("path", "", Unit::Text, &Item::first)
        .add("", "File", Unit::Text,
             [](const Item& row) { return row.first.substr(row.first.rfind('/') + 1); })
        .add("kind", "Kind", Unit::Text, [](const Item& row) { return row.second.kind; })
        .add("count", "Count", Unit::Count, [](const Item& row) { return row.second.count; })
        .add("first_at", "First at", Unit::Text,
             [](const Item& row) { return unlessEmpty(row.second.firstAt); })
        .add("message", "Note", Unit::Text, [](const Item& row) { return row.second.message; })
        .done();
}

Table collectivesTable(const StudyPointer& study) {
    const Study* s = study.get();
    const auto lastRank = [s](CollectiveId id) {
        const auto last = s->figures[id].last;
        return last ? s->job().ranks()[*last].number : std::nullopt;
    };
    const auto dtype = [s](CollectiveId id) -> std::optional<std::string> {
        for (const Member& member : s->members(id)) {
            if (!s->job().shape(member.call).dtype.empty())
                return s->job().shape(member.call).dtype;
        }
        return std::nullopt;
    };
    const auto loaded = [s](CollectiveId id) {
        const Figures& figures = s->figures[id];
        return figures.partial && figures.groupSize
                   ? fmt::format("{} of {}", s->members(id).size(), *figures.groupSize)
                   : std::to_string(s->members(id).size());
    };
    const auto finished = [s](CollectiveId id) { return s->collective(id).finished; };
    return Over(study->listed, study)
        .add("start_ns", "Start", Unit::Moment,
             [s](CollectiveId id) { return s->figures[id].firstArrival - s->extent.start; })
        .add("op", "", Unit::Text, [s](CollectiveId id) { return nameOf(s->collective(id).op); })
        .add("", "Operation", Unit::Text,
             [s, finished](CollectiveId id) {
                 return std::string(nameOf(s->collective(id).op)) +
                        (finished(id) ? "" : " (unfinished)");
             })
        .add("bytes", "Size", Unit::Bytes, [s](CollectiveId id) { return s->figures[id].bytes; })
        .add("skew_ns", "Skew", Unit::Duration,
             [s](CollectiveId id) { return s->figures[id].skew(); })
        .add("last_rank", "", Unit::Id, lastRank)
        .add("", "Last", Unit::Id,
             [s](CollectiveId id) {
                 const auto last = s->figures[id].last;
                 return last ? std::optional(s->job().ranks()[*last].title) : std::nullopt;
             })
        .add("transfer_ns", "Transfer", Unit::Duration,
             [s](CollectiveId id) { return s->figures[id].transfer; })
        .add("algbw_gbps", "", Unit::Bandwidth,
             [s](CollectiveId id) { return s->figures[id].algorithmBandwidth(); })
        .add("busbw_gbps", "Bus bandwidth", Unit::Bandwidth,
             [s](CollectiveId id) { return s->figures[id].busBandwidth(s->collective(id).op); })
        .addLowerBound("bandwidth_is_lower_bound",
                       [s](CollectiveId id) {
                           return s->figures[id].partial &&
                                  s->figures[id].busBandwidth(s->collective(id).op);
                       })
        .add("group", "", Unit::Text,
             [s](CollectiveId id) { return unlessEmpty(s->groupOf(id).stated.name); })
        .add("", "Group", Unit::Text,
             [s](CollectiveId id) { return s->groupOf(id).stated.title(); })
        .add("seq", "Seq", Unit::Id,
             [s](CollectiveId id) { return knownSeq(s->collective(id).seq); })
        .add("group_size", "", Unit::Count,
             [s](CollectiveId id) { return s->figures[id].groupSize; })
        .add("ranks", "", Unit::Text, [s](CollectiveId id) { return s->ranksOf(id); })
        .add("", "Ranks", Unit::Id, loaded)
        .add("dtype", "dtype", Unit::Text, dtype)
        .add("finished", "", Unit::Text, finished)
        .add("matched_by", "Matched by", Unit::Text,
             [s](CollectiveId id) { return nameOf(s->collective(id).matchedBy); })
        .done();
}

Table clocksTable(const StudyPointer& study) {
    const Study* s = study.get();
    std::vector<RankSlot> slots = indices(s->clocks.size());
    std::erase_if(slots, [s](RankSlot slot) {
        return !s->job().ranks()[slot].number && !s->clocks[slot].estimate;
    });
    return Over(std::move(slots), study)
        .addRank(std::identity())
        .add("offset_ns", "Offset applied", Unit::Difference,
             [s](RankSlot slot) { return s->clocks[slot].applied; })
        .add("estimate_ns", "Estimate", Unit::Difference,
             [s](RankSlot slot) { return s->clocks[slot].estimate; })
        .add("error_ns", "Error", Unit::Duration,
             [s](RankSlot slot) { return s->clocks[slot].error; })
        .done();
}

Table findingsTable(const StudyPointer& study) {
    return Over(study->diagnosis.findings)
        .add("kind", "Kind", Unit::Text, &Finding::kind)
        .add("message", "Finding", Unit::Text, &Finding::message)
        .add("ranks", "Ranks", Unit::Text, &Finding::ranks)
        .add("group", "", Unit::Text, &Finding::group)
        .add("seq", "", Unit::Id, [](const Finding& finding) { return knownSeq(finding.seq); })
        .add("waiting_ranks", "", Unit::Text, &Finding::victims)
        .add("source", "", Unit::Text,
             [](const Finding& finding) { return unlessEmpty(finding.source); })
        .add("details", "", Unit::Text,
             [](const Finding& finding) {
                 return fmt::format("{}", fmt::join(finding.details, "\n"));
             })
        .done();
}

Table gpuTimeTable(const StudyPointer& study, std::vector<GpuTime> gpus) {
    return Over(std::move(gpus), study)
        .addRank(&GpuTime::slot)
        .add("device", "GPU", Unit::Id, &GpuTime::device)
        .addSplit(&GpuTime::whole)
        .done();
}

Table gpuStepsTable(const StudyPointer& study, const std::vector<GpuTime>& gpus) {
    struct Item {
        RankSlot slot;
        std::optional<int> device;
        std::int64_t step;
        TimeSplit split;
    };
    std::vector<Item> rows;
    for (const GpuTime& gpu : gpus) {
        for (const GpuTime::OfStep& step : gpu.steps)
            rows.push_back({gpu.slot, gpu.device, step.number, step.split});
    }
    return Over(std::move(rows), study)
        .addRank(&Item::slot)
        .add("device", "GPU", Unit::Id, &Item::device)
        .add("step", "Step", Unit::Id, &Item::step)
        .addSplit(&Item::split)
        .done();
}

Table namesTable(std::vector<NameStatistics> names) {
    using Item = NameStatistics;
    return Over(std::move(names))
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

Table stepsTable(const StudyPointer& study) {
    struct Item {
        RankSlot slot;
        std::uint32_t trace;
        const Step* step;
    };
    std::vector<Item> rows;
    for (const StepSeries& series : collectSteps(study->job())) {
        for (const Step* step : series.steps) rows.push_back({series.slot, series.trace, step});
    }
    const Study* s = study.get();
    const bool waits = showsWaiting(*study);
    return Over(std::move(rows), study)
        .addRank(&Item::slot)
        .add("process", "", Unit::Text,
             [s](const Item& row) { return s->job().ranks()[row.slot].title; })
        .add("name", waits ? "" : "Name", Unit::Text,
             [](const Item& row) { return row.step->name; })
        .add("step", "Step", Unit::Id, [](const Item& row) { return row.step->number; })
        .add("duration_ns", "Duration", Unit::Duration,
             [](const Item& row) { return row.step->duration; })
        .add("without_waiting_ns", waits ? "No waiting" : "", Unit::Duration,
             [s](const Item& row) {
                 const bool known = row.step->duration && !s->job().trace(row.trace).calls.empty();
                 return known ? std::optional(*row.step->duration -
                                              waitedIn(*s, row.trace, *row.step))
                              : std::nullopt;
             })
        .done();
}

Table phasesTable(const StudyPointer& study) {
    return Over(totalPhases(study->job()), study)
        .add("name", "Phase", Unit::Text, &PhaseTotal::name)
        .add("count", "Count", Unit::Count, &PhaseTotal::count)
        .add("total_ns", "Total", Unit::Duration, &PhaseTotal::total)
        .add("contains_others", "Contains others", Unit::Text, &PhaseTotal::isParent)
        .done();
}

Table searchTable(const StudyPointer& study, const std::shared_ptr<const SearchResult>& result) {
    const Job* job = &study->job();
    const Nanos origin = study->extent.start;
    return Over(indices(result->hits.size()), study)
        .add("name", "Name", Unit::Text,
             [result](std::uint32_t i) { return result->names[result->hits[i].name]; })
        .addRank([job, result](std::uint32_t i) {
            return job->slotOf(result->hits[i].slice.trace, result->hits[i].slice.place.lane);
        })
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
        .done();
}

Table changesTable(std::vector<Change> changes) {
    return Over(std::move(changes))
        .add("section", "Of", Unit::Text, &Change::section)
        .add("name", "Name", Unit::Text, &Change::name)
        .add("before_ns", "Before", Unit::Duration, &Change::before)
        .add("after_ns", "After", Unit::Duration, &Change::after)
        .add("change_ns", "Change", Unit::Difference, &Change::difference)
        .add("change_percent", "Change %", Unit::Percent, &Change::percent)
        .add("count_before", "Count before", Unit::Count, &Change::countBefore)
        .add("count_after", "Count after", Unit::Count, &Change::countAfter)
        .done();
}

}  // namespace ranklane
