#include "core/load/copies.h"

#include <map>

#include "core/base/errors.h"
#include "core/model/detail_reader.h"
#include "core/model/launch_names.h"
#include "core/readers/producer_names.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

using TracePointer = std::shared_ptr<const Trace>;

/// Equal for copies, and cheap. Only traces that share it have their detail compared.
auto likenessOf(const Trace& trace) {
    return std::tuple(std::string_view(trace.format), std::string_view(trace.host), trace.worldSize,
                      trace.sliceCount, trace.view.start, trace.view.end, trace.lanes.size(),
                      trace.calls.size());
}

std::vector<std::optional<int>> ranksIn(const Trace& trace) {
    std::vector<std::optional<int>> ranks;
    for (const LaneGroup& group : trace.groups) ranks.push_back(group.rank);
    return ranks;
}

bool haveEqualRows(DetailReader& a, DetailReader& b, LaneId lane, std::uint32_t row) {
    bool equal = a.row(lane, row).size == b.row(lane, row).size;
    a.forEach(lane, row, TimeRange::all(), [&](const PlacedSlice& own) {
        return equal = equal && own.slice == b.at(own.place)->slice;
    });
    return equal;
}

bool haveEqualArgs(DetailReader& a, DetailReader& b) {
    const std::vector<ArgsBatch>& batches = a.detail().args;
    const ArgsId count = batches.empty() ? 0 : batches.back().first + batches.back().count;
    for (ArgsId id = 0; id < count; ++id) {
        if (a.args(id) != b.args(id)) return false;
    }
    return true;
}

std::vector<std::pair<Nanos, double>> samplesOf(DetailReader& detail, std::uint32_t counter) {
    std::vector<std::pair<Nanos, double>> samples;
    detail.forEachSample(counter, TimeRange::all(), -1, [&](const SampleRun& each) {
        samples.emplace_back(each.start, each.last);
    });
    return samples;
}

bool haveEqualSeries(const SeriesTable& a, const SeriesTable& b) {
    const auto isSame = [&](const SeriesTable::Chunk& one, const SeriesTable::Chunk& other) {
        return a.rowsOf(one)->bytes == b.rowsOf(other)->bytes;
    };
    return std::tie(a.host, a.gpu, a.busId) == std::tie(b.host, b.gpu, b.busId) &&
           std::ranges::equal(a.chunks, b.chunks, isSame);
}

bool haveEqualContent(const Trace& first, const Trace& second) {
    // Two submissions may fail word for word alike.
    const LaunchName one = launchNameOf(first.originalPath());
    const LaunchName other = launchNameOf(second.originalPath());
    if (one.isSchedulers && other.isSchedulers && one.jobId != other.jobId) return false;
    if (first.counters.size() != second.counters.size() || first.stacks != second.stacks ||
        first.frameNames != second.frameNames ||
        !std::ranges::equal(first.processes, second.processes, {}, &Process::id, &Process::id) ||
        !std::ranges::equal(first.groups, second.groups, {}, &LaneGroup::owner,
                            &LaneGroup::owner) ||
        !std::ranges::equal(first.lanes, second.lanes, {}, &Lane::rowCount, &Lane::rowCount))
        return false;
    try {
        DetailReader a(first);
        DetailReader b(second);
        if (*a.detail().labels != *b.detail().labels) return false;
        for (LaneId lane = 0; lane < first.lanes.size(); ++lane) {
            for (std::uint32_t row = 0; row < a.rowCount(lane); ++row) {
                if (!haveEqualRows(a, b, lane, row)) return false;
            }
        }
        for (std::uint32_t counter = 0; counter < first.counters.size(); ++counter) {
            if (samplesOf(a, counter) != samplesOf(b, counter)) return false;
        }
        return haveEqualArgs(a, b) && first.seriesColumns == second.seriesColumns &&
               std::ranges::equal(first.series, second.series, haveEqualSeries) &&
               std::ranges::equal(first.scheduled, second.scheduled, {}, &ScheduledRun::jobId,
                                  &ScheduledRun::jobId);
    } catch (const ReadError&) {
        return false;  // Both stay, and whatever reads the damaged one says so.
    }
}

void dropSecondFormats(std::vector<TracePointer>& traces, std::vector<PathProblem>& skipped) {
    std::map<std::string, std::string> originals;
    for (const TracePointer& trace : traces) {
        // The twin of a file that breaks off may hold more.
        if (trace->cutOff) continue;
        for (std::string& twin : twinsOf(trace->format, trace->originalPath()))
            originals.try_emplace(std::move(twin), trace->path);
    }
    std::erase_if(traces, [&](const TracePointer& trace) {
        const auto original = originals.find(trace->originalPath());
        if (original == originals.end()) return false;
        skipped.push_back({trace->path, "it repeats the events of " + validUtf8(original->second),
                           original->second});
        return true;
    });
}

}  // namespace

void dropCopies(std::vector<TracePointer>& traces, std::vector<PathProblem>& skipped) {
    dropSecondFormats(traces, skipped);
    // Files with equal counts and times are few, or else of different ranks.
    constexpr std::size_t kMostTried = 8;
    std::map<std::optional<int>, int> dumpsOfRank;
    for (const TracePointer& trace : traces)
        dumpsOfRank[trace->groups.front().rank] += trace->isDump ? 1 : 0;
    const auto isDoubtful = [&](const Trace& trace) {
        const std::optional<int> rank = trace.groups.front().rank;
        return !rank || (trace.isDump && dumpsOfRank[rank] > 1);
    };
    // Originals come first: a copy's name is longer, or gives a doubtful rank.
    std::vector<std::pair<std::pair<bool, std::size_t>, TracePointer>> ordered;
    ordered.reserve(traces.size());
    for (const TracePointer& trace : traces)
        ordered.push_back({{isDoubtful(*trace), trace->path.size()}, trace});
    std::ranges::sort(ordered, [](const auto& a, const auto& b) {
        return a.first != b.first ? a.first < b.first : naturalLess(a.second->path, b.second->path);
    });

    using Likeness = decltype(likenessOf(Trace()));
    std::map<std::pair<Likeness, std::vector<std::optional<int>>>, std::vector<const Trace*>>
        ofRanks;
    std::map<Likeness, std::vector<const Trace*>> ofAnyRank;
    const auto originalAmong = [&](const std::vector<const Trace*>& kept, const Trace& trace) {
        const std::span tried = std::span(kept).first(std::min(kept.size(), kMostTried));
        const auto found = std::ranges::find_if(
            tried, [&](const Trace* each) { return haveEqualContent(*each, trace); });
        return found == tried.end() ? nullptr : *found;
    };
    std::vector<TracePointer> originals;
    for (const auto& [order, trace] : ordered) {
        std::vector<const Trace*>& sameRanks = ofRanks[{likenessOf(*trace), ranksIn(*trace)}];
        std::vector<const Trace*>& anyRank = ofAnyRank[likenessOf(*trace)];
        const Trace* original = originalAmong(sameRanks, *trace);
        if (original == nullptr && isDoubtful(*trace) && trace->sliceCount > 0)
            original = originalAmong(anyRank, *trace);
        if (original != nullptr) {
            dumpsOfRank[trace->groups.front().rank] -= trace->isDump ? 1 : 0;
            skipped.push_back(
                {trace->path, "it is a copy of " + validUtf8(original->path), original->path});
            continue;
        }
        sameRanks.push_back(trace.get());
        if (!isDoubtful(*trace)) anyRank.push_back(trace.get());
        originals.push_back(trace);
    }
    traces = std::move(originals);
}

}  // namespace ranklane
