#include "core/model/trace_builder.h"

#include <numeric>

#include "core/base/errors.h"
#include "core/base/heap.h"
#include "core/base/sort_unique.h"
#include "core/model/activity.h"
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

/// Scratch that another thread allocated cannot be used again by the one that packs it.
void releaseNowAndThen(std::size_t& items) {
    if (++items % (std::size_t{1} << 18) == 0) releaseFreeMemory();
}

}  // namespace

TraceBuilder::TraceBuilder(std::string path, std::shared_ptr<BlockCache> cache)
    : cache_(cache ? std::move(cache) : std::make_shared<BlockCache>()),
      args_(*cache_),
      flows_(*cache_) {
    trace_.path = std::move(path);
}

ProcessId TraceBuilder::addProcess(Process process) {
    return append(trace_.processes, std::move(process));
}

LaneId TraceBuilder::addLane(Lane lane) {
    slices_.emplace_back(*cache_);
    return append(trace_.lanes, std::move(lane));
}

std::uint32_t TraceBuilder::addCounter(Counter counter) {
    samples_.emplace_back(*cache_);
    return append(trace_.counters, std::move(counter));
}

LabelId TraceBuilder::label(std::string_view name, std::string_view category, Kind kind,
                            Form form) {
    std::string key{static_cast<char>(kind), static_cast<char>(form)};
    key.append(category).append(1, '\xff').append(name);  // No UTF-8 text holds that byte.
    const LabelId id = labelKeys_.intern(key);
    if (id == labels_.size())
        labels_.push_back({std::string(name), std::string(category), kind, form});
    return id;
}

std::uint32_t TraceBuilder::shape(const CallShape& shape) {
    return intern(shapeIds_, trace_.shapes, shape);
}

std::uint32_t TraceBuilder::frameName(std::string_view name) {
    const std::uint32_t id = frameNames_.intern(name);
    if (id == trace_.frameNames.size()) trace_.frameNames.emplace_back(name);
    return id;
}

std::uint32_t TraceBuilder::stack(const PackedStack& stack) {
    return stack.empty() ? kNone : intern(stackIds_, trace_.stacks, stack);
}

std::uint32_t TraceBuilder::stack(const Stack& stack) {
    PackedStack packed;
    for (const StackFrame& each : stack)
        packed.push_back({frameName(each.function), frameName(each.file), each.line});
    return this->stack(packed);
}

std::uint32_t TraceBuilder::processGroup(std::string_view name) {
    const std::uint32_t id = groupNames_.intern(name);
    if (id == trace_.processGroups.size())
        trace_.processGroups.push_back({.name = std::string(name)});
    return id;
}

void TraceBuilder::editLane(LaneId lane, const std::function<void(std::vector<Slice>&)>& edit) {
    std::vector<Slice> all;
    all.reserve(slices_[lane].size());
    slices_[lane].drain([&](const Slice& slice) { all.push_back(slice); });
    edit(all);
    for (const Slice& slice : all) slices_[lane].push(slice);
}

void TraceBuilder::forEachSlice(LaneId lane, const std::function<void(const Slice&)>& visit) {
    ScratchList<Slice, ParentsFirst> kept(*cache_);
    slices_[lane].drain([&](const Slice& slice) {
        visit(slice);
        kept.push(slice);
    });
    slices_[lane] = std::move(kept);
}

std::uint32_t TraceBuilder::seriesColumn(const SeriesColumn& column) {
    const auto [entry, isNew] = columnIds_.try_emplace(column, trace_.seriesColumns.size());
    if (isNew) trace_.seriesColumns.push_back(column);
    return entry->second;
}

void TraceBuilder::settleView() {
    const bool zeroIsLost = distrustTimeZero_ && !trace_.view.empty() &&
                            trace_.view.start > std::max(60 * kSecond, trace_.view.length());
    if (!zeroIsLost) return trace_.view.include(atZero_);
    trace_.notes.add("time-zero",
                     "Events at time 0, far before all others, have lost their timestamps. They "
                     "are counted, but left out of the view and of time statistics.",
                     {}, zeroCount_);
    std::erase_if(trace_.calls, [](const CollectiveCall& call) { return call.start == 0; });
}

void TraceBuilder::applyTimeBase() {
    if (trace_.view.empty()) timeBase_ = 0;
    if (timeBase_ == 0) return;
    if (!isValidTime(timeBase_) || !isValidTime(trace_.view.start + timeBase_) ||
        !isValidTime(trace_.view.end + timeBase_)) {
        trace_.notes.add("bad-time-base",
                         "The file's time base is out of range, and was not added.");
        timeBase_ = 0;
        return;
    }
    const auto shift = [this](auto&... times) {
        ((times += times == kOpenEnd ? 0 : timeBase_), ...);
    };
    for (CollectiveCall& call : trace_.calls) shift(call.start, call.end);
    for (Step& step : trace_.steps) shift(step.range.start, step.range.end);
    for (Phase& phase : trace_.phases) shift(phase.range.start, phase.range.end);
    for (GpuMemory& memory : trace_.memory) {
        if (memory.failure) shift(memory.failure->time);
    }
    trace_.view = trace_.view.shifted(timeBase_);
}

void TraceBuilder::packLanes(SpareCores& cores, Detail& detail) {
    std::vector<LaneId> largestFirst(slices_.size());
    std::iota(largestFirst.begin(), largestFirst.end(), 0);
    std::ranges::sort(largestFirst, std::greater(),
                      [&](LaneId lane) { return slices_[lane].size(); });
    detail.lanes.resize(slices_.size());
    std::mutex totals;
    parallelFor(cores, largestFirst.size() + 1, [&](std::size_t i) {
        if (i == 0) return packPoints(detail);
        const LaneId lane = largestFirst[i - 1];
        const std::vector<Label>& labels = *detail.labels;
        RowPacker packer(*cache_, detail.labels);
        TimeRange extent;
        std::size_t packed = 0;
        std::int64_t count = 0;
        std::int64_t unfinished = 0;
        slices_[lane].drainSorted([&](Slice slice) {
            slice.start += timeBase_;
            slice.end += slice.unfinished() ? 0 : timeBase_;
            packer.add(slice);
            releaseNowAndThen(packed);
            if (labels[slice.label].form == Form::Instant) return;
            extent.include({slice.start, slice.start + slice.duration()});
            ++count;
            unfinished += slice.unfinished() ? 1 : 0;
        });
        detail.lanes[lane] = packer.finish();
        if (trace_.lanes[lane].derived) return;
        const std::scoped_lock lock(totals);
        trace_.extent.include(extent);
        trace_.sliceCount += count;
        trace_.unfinishedCount += unfinished;
    });
}

void TraceBuilder::packPoints(Detail& detail) {
    FlowsBuilder flows(*cache_);
    std::size_t packed = 0;
    flows_.drain([&](FlowPoint point) {
        releaseNowAndThen(packed);
        point.time += timeBase_;
        // Arrows are no part of the view, so its check does not cover them.
        if (isValidTime(point.time)) return flows.add(point);
        trace_.notes.add("no-time", "An arrow's time was out of range, and it was left out.");
    });
    detail.flows = flows.finish();
    for (auto& samples : samples_) {
        CounterBuilder series(*cache_);
        samples.drainSorted([&](CounterSample each) {
            series.add({each.time + timeBase_, each.value});
        });
        detail.counters.push_back(series.finish());
    }
}

void TraceBuilder::arrangeGroups(DetailReader& detail) {
    for (LaneId id = 0; id < trace_.lanes.size(); ++id) {
        Lane& lane = trace_.lanes[id];
        lane.rowCount = detail.rowCount(id);
        for (const Row& row : detail.detail().lanes[id]) lane.kinds |= row.outline.kinds();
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
        if (empty && !trace_.isDump && !trace_.isAside) continue;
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
        summariseKinds(trace_, group);
        if (!omitsActivity_) summariseActivity(trace_, detail, group);
    }
}

std::shared_ptr<Trace> TraceBuilder::finish(SpareCores& cores) {
    settleView();
    applyTimeBase();
    sortIfNeeded(trace_.calls, &CollectiveCall::start);
    trace_.calls.shrink_to_fit();
    // Sorting would take as much memory again, and a long log's steps are in order already.
    sortIfNeeded(trace_.steps, [](const Step& step) { return step.range.start; });
    trace_.lanes.shrink_to_fit();

    const auto detail = std::make_shared<Detail>();
    detail->labels = std::make_shared<const std::vector<Label>>(std::move(labels_));
    args_.flush();
    detail->args = args_.batches();
    packLanes(cores, *detail);

    DetailReader reader(detail);
    arrangeGroups(reader);
    if (trace_.groups.empty()) throw ReadError("it holds no events with a time");
    trace_.detail = cache_->hold(detail);
    return std::make_shared<Trace>(std::move(trace_));
}

}  // namespace ranklane
