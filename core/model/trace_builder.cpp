#include "core/model/trace_builder.h"

#include <numeric>

#include "core/base/errors.h"
#include "core/model/activity.h"
#include "core/model/row_packing.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

template <class T>
std::uint32_t append(std::vector<T>& items, T item) {
    items.push_back(std::move(item));
    return static_cast<std::uint32_t>(items.size() - 1);
}

template <class T>
std::uint32_t intern(std::map<T, std::uint32_t>& ids, std::vector<T>& items, const T& item) {
    const auto [entry, isNew] = ids.try_emplace(item, static_cast<std::uint32_t>(items.size()));
    if (isNew) items.push_back(item);
    return entry->second;
}

template <class T>
void sortForDisplay(std::vector<std::uint32_t>& ids, const std::vector<T>& items) {
    std::ranges::stable_sort(ids, [&](std::uint32_t a, std::uint32_t b) {
        if (items[a].sortKey != items[b].sortKey) return items[a].sortKey < items[b].sortKey;
        return naturalLess(items[a].id, items[b].id);
    });
}

}  // namespace

ProcessId TraceBuilder::addProcess(Process process) {
    return append(trace_.processes, std::move(process));
}

LaneId TraceBuilder::addLane(Lane lane) {
    slices_.emplace_back();
    return append(trace_.lanes, std::move(lane));
}

std::uint32_t TraceBuilder::addCounter(Counter counter) {
    samples_.emplace_back();
    return append(trace_.counters, std::move(counter));
}

LabelId TraceBuilder::label(std::string_view name, std::string_view category, Kind kind,
                            Form form) {
    std::string key{static_cast<char>(kind), static_cast<char>(form)};
    key.append(category).append(1, '\xff').append(name);  // No UTF-8 text holds that byte.
    const LabelId id = labelKeys_.intern(key);
    if (id == detail_.labels.size()) {
        detail_.labels.push_back({std::string(name), std::string(category), kind, form});
    }
    return id;
}

std::uint32_t TraceBuilder::shape(const CallShape& shape) {
    return intern(shapeIds_, trace_.shapes, shape);
}

std::uint32_t TraceBuilder::stack(const Stack& stack) {
    return stack.empty() ? kNone : intern(stackIds_, trace_.stacks, stack);
}

std::uint32_t TraceBuilder::processGroup(std::string_view name) {
    const std::uint32_t id = groupNames_.intern(name);
    if (id == trace_.processGroups.size())
        trace_.processGroups.push_back({.name = std::string(name)});
    return id;
}

void TraceBuilder::measure() {
    TimeRange atZero;
    std::int64_t zeroCount = 0;
    for (LaneId lane = 0; lane < slices_.size(); ++lane) {
        for (const Slice& slice : slices_[lane]) {
            const TimeRange range{slice.start, slice.start + slice.duration()};
            (slice.start == 0 ? atZero : trace_.view).include(range);
            zeroCount += slice.start == 0 ? 1 : 0;
            if (trace_.lanes[lane].derived || detail_.labels[slice.label].form == Form::Instant)
                continue;
            trace_.extent.include(range);
            ++trace_.sliceCount;
            trace_.unfinishedCount += slice.unfinished() ? 1 : 0;
        }
    }
    for (const auto& samples : samples_) {
        for (const CounterSample& sample : samples)
            (sample.time == 0 ? atZero : trace_.view).include(sample.time);
    }
    const bool zeroIsLost = distrustTimeZero_ && !trace_.view.empty() &&
                            trace_.view.start > std::max(60 * kSecond, trace_.view.length());
    if (!zeroIsLost) return trace_.view.include(atZero);
    trace_.notes.add("time-zero",
                     "Events at time 0, far before all others, have lost their timestamps. They "
                     "are counted, but left out of the view and of time statistics.",
                     {}, zeroCount);
    std::erase_if(trace_.calls, [](const CollectiveCall& call) { return call.start == 0; });
}

void TraceBuilder::applyTimeBase() {
    if (timeBase_ == 0 || trace_.view.empty()) return;
    if (!isValidTime(timeBase_) || !isValidTime(trace_.view.start + timeBase_) ||
        !isValidTime(trace_.view.end + timeBase_)) {
        trace_.notes.add("bad-time-base",
                         "The file's time base is out of range, and was not added.");
        return;
    }
    const auto shift = [this](auto&... times) {
        ((times += times == kOpenEnd ? 0 : timeBase_), ...);
    };
    for (auto& lane : slices_) {
        for (Slice& slice : lane) shift(slice.start, slice.end);
    }
    for (auto& samples : samples_) {
        for (CounterSample& sample : samples) shift(sample.time);
    }
    for (FlowPoint& point : detail_.flows) shift(point.time);
    // Arrows are no part of the view, so its check does not cover them.
    const auto lost = std::erase_if(
        detail_.flows, [](const FlowPoint& point) { return !isValidTime(point.time); });
    trace_.notes.add("no-time", "An arrow's time was out of range, and it was left out.", {},
                     static_cast<std::int64_t>(lost));
    for (CollectiveCall& call : trace_.calls) shift(call.start, call.end);
    for (Timeout& timeout : trace_.timeouts) shift(timeout.time);
    for (Step& step : trace_.steps) shift(step.range.start, step.range.end);
    for (Phase& phase : trace_.phases) shift(phase.range.start, phase.range.end);
    trace_.extent = trace_.extent.shifted(timeBase_);
    trace_.view = trace_.view.shifted(timeBase_);
}

void TraceBuilder::arrangeGroups() {
    for (LaneId id = 0; id < trace_.lanes.size(); ++id) {
        Lane& lane = trace_.lanes[id];
        lane.rowCount = static_cast<std::uint32_t>(detail_.lanes[id].size());
        for (const Row& row : detail_.lanes[id]) lane.kinds |= row.tree.kinds();
        if (lane.rowCount > 0) trace_.processes[lane.process].lanes.push_back(id);
    }
    for (std::uint32_t id = 0; id < trace_.counters.size(); ++id) {
        trace_.processes[trace_.counters[id].process].counters.push_back(id);
    }
    std::map<std::pair<std::optional<int>, std::string>, std::uint32_t> groupIds;
    for (ProcessId id = 0; id < trace_.processes.size(); ++id) {
        Process& process = trace_.processes[id];
        const bool empty = process.lanes.empty() && process.counters.empty();
        // A dump with no entries still says that its rank was alive.
        if (empty && !trace_.isDump) continue;
        const auto [entry, isNew] =
            groupIds.try_emplace({process.rank, process.owner}, trace_.groups.size());
        if (isNew) trace_.groups.push_back({.rank = process.rank, .owner = process.owner});
        process.group = entry->second;
        if (!empty) trace_.groups[process.group].processes.push_back(id);
        sortForDisplay(process.lanes, trace_.lanes);
    }
    for (LaneGroup& group : trace_.groups) {
        sortForDisplay(group.processes, trace_.processes);
        std::ranges::stable_partition(group.processes,
                                      [&](ProcessId id) { return trace_.processes[id].isGpu; });
        summariseActivity(trace_, detail_, group);
    }
}

std::shared_ptr<Trace> TraceBuilder::finish(SpareCores& cores) {
    measure();
    applyTimeBase();
    detail_.args.flush();
    detail_.flows.shrink_to_fit();
    std::ranges::stable_sort(trace_.calls, {}, &CollectiveCall::start);
    trace_.calls.shrink_to_fit();
    std::ranges::stable_sort(trace_.steps, {}, [](const Step& step) { return step.range.start; });

    std::vector<LaneId> largestFirst(slices_.size());
    std::iota(largestFirst.begin(), largestFirst.end(), 0);
    std::ranges::sort(largestFirst, std::greater(),
                      [&](LaneId lane) { return slices_[lane].size(); });
    detail_.lanes.resize(slices_.size());
    parallelFor(cores, largestFirst.size(), [&](std::size_t i) {
        const LaneId lane = largestFirst[i];
        detail_.lanes[lane] = packRows(std::move(slices_[lane]), detail_.labels);
    });
    for (auto& samples : samples_) {
        samples.shrink_to_fit();
        detail_.counters.emplace_back(std::move(samples));
    }

    arrangeGroups();
    if (trace_.groups.empty()) throw ReadError("it holds no events with a time");
    trace_.detail =
        std::make_shared<DetailSlot>(std::make_shared<const Detail>(std::move(detail_)));
    return std::make_shared<Trace>(std::move(trace_));
}

}  // namespace ranklane
