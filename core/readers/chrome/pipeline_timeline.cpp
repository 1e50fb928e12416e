#include "core/readers/chrome/pipeline_timeline.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "core/text/json_fields.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::chrome {
namespace {

/// A worker's lanes have consecutive ids, from this many times its rank.
constexpr int kLanesOfWorker = 5;

struct Seat {
    int replica = 0;
    int stage = 0;
    int shard = 0;
    auto operator<=>(const Seat&) const = default;
};

struct SeatedWorker {
    int rank = 0;
    std::vector<std::pair<LaneId, std::string>> lanes;  ///< Each with its purpose.
};
using SeatedWorkers = std::map<Seat, SeatedWorker>;

SeatedWorkers findWorkers(const Trace& trace) {
    static const RE2 kProcess(R"(DP rank \[?(\d{1,6})\]?)");
    static const RE2 kLane(R"(PP rank (\d{1,4}), TP rank (\d{1,4}), (.+))");
    SeatedWorkers workers;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        Seat seat;
        std::string purpose;
        const auto tid = parseNumber<int>(lane.id);
        if (!RE2::FullMatch(trace.processes[lane.process].name, kProcess, &seat.replica) ||
            !RE2::FullMatch(lane.name, kLane, &seat.stage, &seat.shard, &purpose) || !tid ||
            !isValidRank(*tid / kLanesOfWorker))
            continue;
        workers.try_emplace(seat, SeatedWorker{*tid / kLanesOfWorker})
            .first->second.lanes.emplace_back(id, purpose);
    }
    std::set<int> ranks;
    for (const auto& [seat, worker] : workers) ranks.insert(worker.rank);
    return ranks.size() == workers.size() ? workers : SeatedWorkers();
}

class PipelineImporter {
public:
    PipelineImporter(TraceBuilder& builder, SeatedWorkers workers)
        : builder_(builder),
          trace_(builder.trace()),
          workers_(std::move(workers)),
          args_(builder.args()) {
        for (const auto& [seat, worker] : workers_) lastStage_ = std::max(lastStage_, seat.stage);
    }

    void run() {
        for (const auto& [seat, worker] : workers_) addWorker(seat, worker);
        trace_.notes.add("pipeline-inferred",
                         "Ranks and stages are read from the lanes' names, and the members of "
                         "each transfer from its name.");
    }

private:
    void addWorker(Seat seat, const SeatedWorker& worker) {
        const ProcessId process =
            builder_.addProcess({.id = "worker",
                                 .name = fmt::format("DP {} · stage {}", seat.replica, seat.stage),
                                 .isGpu = true,
                                 .rank = worker.rank,
                                 .stage = seat.stage});
        std::map<std::int64_t, TimeRange> steps;
        for (const auto& own : worker.lanes) {
            const LaneId lane = own.first;
            trace_.lanes[lane].process = process;
            trace_.lanes[lane].name = own.second;
            builder_.editLane(lane, [&](std::vector<Slice>& slices) {
                std::ranges::stable_sort(slices, {}, &Slice::start);
                std::map<std::pair<std::int64_t, LabelId>, std::int64_t> counts;
                for (Slice& slice : slices) {
                    const Label label = builder_.labels()[slice.label];
                    const auto step = json::scanInteger(args_.text(slice.args), "\"step\"");
                    if (label.form != Form::Span || slice.unfinished() || step < 0 ||
                        step > INT32_MAX)
                        continue;
                    const bool isTransfer = own.second.ends_with("-comm");
                    slice.label = builder_.label(label.name, label.category,
                                                 isTransfer ? Kind::Communication : Kind::Compute);
                    steps[*step].include(slice.range());
                    if (isTransfer)
                        addCall(seat, lane, slice, label.name,
                                *step << 20 | counts[{*step, slice.label}]++);
                }
            });
        }
        const LaneId lane = builder_.addLane(
            {.process = process, .id = "steps", .name = "steps", .sortKey = -1, .derived = true});
        for (const auto& [number, range] : steps) {
            builder_.addSlice(lane,
                              {range.start, range.end,
                               builder_.label(fmt::format("step {}", number), "step", Kind::Step)});
            trace_.steps.push_back(
                {lane, 0, trace_.addStepName("step"), number, range, range.length()});
        }
    }

    /// The workers that take part in a transfer of that name, and the name of their group.
    std::pair<std::string, std::function<bool(Seat)>> membersOf(Seat own,
                                                                std::string_view name) const {
        if (name.starts_with("optimizer-clip")) return {"all", [](Seat) { return true; }};
        if (name.starts_with("embedding-grads"))
            return {fmt::format("embedding of DP {}", own.replica),
                    [own, last = lastStage_](Seat each) {
                        return each.replica == own.replica && each.shard == own.shard &&
                               (each.stage == 0 || each.stage == last);
                    }};
        if (name.starts_with("params-") || name.starts_with("grads-"))
            return {
                fmt::format("{} of stage {}", name.substr(0, name.find('-')), own.stage),
                [own](Seat each) { return each.stage == own.stage && each.shard == own.shard; }};
        if (name.ends_with("-send") || name.ends_with("-recv"))
            return {fmt::format("{} of DP {}", name.substr(0, name.find('-')), own.replica),
                    [own](Seat each) {
                        return each.replica == own.replica && each.shard == own.shard;
                    }};
        return {};
    }

    void addCall(Seat seat, LaneId lane, const Slice& slice, const std::string& name,
                 std::int64_t ordinal) {
        const auto [entry, isNew] = shapes_.try_emplace({seat, name}, kNone);
        if (isNew) entry->second = shapeOf(seat, name);
        if (entry->second == kNone) return;
        CollectiveCall call{
            .start = slice.start, .end = slice.end, .shape = entry->second, .lane = lane};
        if (!isPointToPoint(trace_.shapes[call.shape].op))
            call.seq = numbers_.try_emplace(ordinal, std::ssize(numbers_) + 1).first->second;
        trace_.calls.push_back(call);
    }

    /// kNone for a transfer within a tensor group, of which only one member is recorded.
    std::uint32_t shapeOf(Seat seat, const std::string& name) {
        auto [title, isMember] = membersOf(seat, name);
        if (!isMember) return kNone;
        if (seat.shard > 0 && title != "all") title += fmt::format(", TP {}", seat.shard);
        std::string spelt = name;
        std::ranges::replace(spelt, '-', '_');
        CallShape shape{.op = title == "all" ? Op::AllReduce : opFromName(spelt),
                        .name = name,
                        .group = builder_.processGroup(title)};
        if (name.ends_with("-send") || name.ends_with("-recv")) {
            shape.op = name.ends_with("-send") ? Op::Send : Op::Recv;
            seat.stage += name.starts_with("forward") == (shape.op == Op::Send) ? 1 : -1;
            if (const auto peer = workers_.find(seat); peer != workers_.end())
                shape.peer = peer->second.rank;
        }
        if (ProcessGroup& group = trace_.processGroups[shape.group]; !group.size) {
            std::vector<int> ranks;
            for (const auto& [each, worker] : workers_) {
                if (isMember(each)) ranks.push_back(worker.rank);
            }
            group.size = static_cast<int>(ranks.size());
            group.members = RankList(std::move(ranks));
        }
        return builder_.shape(shape);
    }

    TraceBuilder& builder_;
    Trace& trace_;
    SeatedWorkers workers_;
    ArgsReader args_;
    int lastStage_ = 0;
    std::map<std::pair<Seat, std::string>, std::uint32_t> shapes_;
    /// By a call's step and its place among those of its name there.
    std::map<std::int64_t, std::int64_t> numbers_;
};

}  // namespace

void addPipelineWorkers(TraceBuilder& builder) {
    if (SeatedWorkers workers = findWorkers(builder.trace()); !workers.empty())
        PipelineImporter(builder, std::move(workers)).run();
}

}  // namespace ranklane::chrome
