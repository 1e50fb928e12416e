#include "core/readers/chrome/horovod.h"

#include <fmt/format.h>

#include <set>

#include "core/readers/chrome/categories.h"
#include "core/text/json_fields.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::chrome {
namespace {

constexpr std::string_view kNegotiate = "NEGOTIATE_";

struct Operation {
    LaneId lane = 0;
    Slice negotiation;
    std::vector<std::pair<int, Nanos>> ticks;
    std::optional<Slice> transfer;
    bool usesFusionBuffer = false;
    CallShape shape;
    /// Of the process set that it belongs to; 0 where that is all ranks.
    int setSize = 0;
};

std::optional<int> tickRank(const Slice& slice, const Label& label) {
    return slice.end == slice.start ? parseRank(label.name) : std::nullopt;
}

void findOperations(TraceBuilder& builder, LaneId lane, std::vector<Operation>& operations) {
    std::vector<Slice> slices;
    builder.editLane(lane, [&](const std::vector<Slice>& all) { slices = all; });
    const std::vector<Label>& labels = builder.labels();
    std::ranges::stable_sort(slices, {}, [&](const Slice& slice) {
        return std::pair(slice.start, !labels[slice.label].name.starts_with(kNegotiate));
    });
    bool open = false;
    for (const Slice& slice : slices) {
        const Label& label = labels[slice.label];
        if (label.name.starts_with(kNegotiate)) {
            operations.push_back({.lane = lane, .negotiation = slice});
            open = true;
        } else if (isHorovodOperation(label.category, label.name)) {
            // A cached tensor is not negotiated.
            if (!open || operations.back().transfer)
                operations.push_back({.lane = lane, .negotiation = slice});
            operations.back().transfer = slice;
            open = true;
        } else if (const auto rank = tickRank(slice, label); rank && open) {
            operations.back().ticks.emplace_back(*rank, slice.start);
        } else if (open && label.name.ends_with("_FUSION_BUFFER")) {
            operations.back().usesFusionBuffer = true;
        }
    }
}

CallShape describe(const Operation& operation, TraceBuilder& builder, ArgsReader& args) {
    CallShape shape{.op = opFromName(builder.labels()[operation.negotiation.label].name),
                    .evidence = Evidence::Negotiation,
                    .name = builder.trace().processOf(operation.lane).name};
    if (!operation.transfer || operation.transfer->unfinished()) return shape;
    const json::Value fields = json::parse(args.text(operation.transfer->args));
    shape.transfer = operation.transfer->duration();
    shape.dtype = json::text(json::member(fields, "dtype"));
    shape.outputSizes = json::text(json::member(fields, "shape"));
    shape.outputElements = json::elementCount(json::parse(shape.outputSizes));
    // Only the output is recorded, which for these two says nothing exact about the input.
    if (shape.op != Op::AllGather && shape.op != Op::ReduceScatter)
        shape.inputElements = shape.outputElements;
    return shape;
}

/// Fused tensors each get the span of their one call, written in a loop a few microseconds apart.
void addUpFused(std::vector<Operation>& operations) {
    std::vector<Operation*> fused;
    for (Operation& each : operations) {
        if (each.usesFusionBuffer && each.shape.transfer) fused.push_back(&each);
    }
    const auto spanOf = [](const Operation* each) { return each->transfer.value_or(Slice()); };
    std::ranges::sort(fused, {}, [&](const Operation* each) { return spanOf(each).start; });
    const auto areApart = [&](const Operation* a, const Operation* b) {
        const Nanos near = std::min(spanOf(a).duration() / 4,
                                    std::max(50 * kMicrosecond, spanOf(a).duration() / 50));
        return a->shape.op != b->shape.op || spanOf(b).start - spanOf(a).start > near ||
               std::abs(spanOf(b).end - spanOf(a).end) > near;
    };
    for (auto first = fused.begin(); first != fused.end();) {
        auto last = std::adjacent_find(first, fused.end(), areApart);
        if (last != fused.end()) ++last;
        const std::span<Operation*> call(std::exchange(first, last), last);
        std::int64_t bytes = 0;
        for (const Operation* each : call)
            bytes = saturatingSum(bytes, each->shape.bytes().value_or(0));
        for (Operation* each : call) {
            if (call.size() > 1 && each->shape.bytes()) each->shape.fusedBytes = bytes;
        }
    }
}

/// A process set numbers its members from 0, and the file does not say which ranks they are. Its
/// tensors are those that always go ahead with the same first few numbers.
void findProcessSets(std::vector<Operation>& operations, int world) {
    std::map<LaneId, std::set<int>> sizes;
    for (const Operation& each : operations) {
        if (each.ticks.empty()) continue;
        const int highest = std::ranges::max(each.ticks).first;
        const bool isWhole = std::ssize(each.ticks) == highest + 1;
        if (each.transfer) sizes[each.lane].insert(isWhole ? highest + 1 : world);
    }
    for (Operation& each : operations) {
        const std::set<int>& own = sizes[each.lane];
        if (own.size() == 1 && *own.begin() < world) each.setSize = *own.begin();
    }
}

class RankLanes {
public:
    explicit RankLanes(TraceBuilder& builder) : builder_(builder) {}

    void add(const Operation& operation, std::int64_t seq, std::uint32_t group) {
        CallShape own = operation.shape;
        own.group = operation.setSize > 0 ? groupOfSet(operation.setSize) : group;
        const std::uint32_t shape = builder_.shape(own);
        const LabelId label = builder_.label(own.name, "collective", Kind::Communication);
        const Nanos end = operation.transfer ? operation.transfer->end : operation.negotiation.end;
        for (const auto& [rank, ready] : operation.ticks) {
            const Slice slice{ready, std::max(ready, end), label,
                              operation.transfer ? operation.transfer->args : kNone};
            const LaneId lane = laneOf(rank, operation.setSize);
            builder_.addSlice(lane, slice);
            builder_.trace().calls.push_back(
                {.start = slice.start,
                 .end = slice.end,
                 .seq = seq,
                 .shape = shape,
                 .lane = lane,
                 .state = slice.unfinished() ? CallState::Started : CallState::Finished,
                 .measured = operation.transfer.has_value()});
        }
    }

private:
    std::uint32_t groupOfSet(int size) {
        const std::uint32_t group = builder_.processGroup(fmt::format("set-of-{}", size));
        builder_.trace().processGroups[group].description = "a process set";
        builder_.trace().processGroups[group].size = size;
        return group;
    }

    LaneId laneOf(int number, int setSize) {
        const auto [entry, isNew] = lanes_.try_emplace({number, setSize});
        if (isNew) {
            Process made{.id = fmt::format("rank {}", number), .name = "Horovod tensors"};
            if (setSize > 0)
                made.id = made.owner = fmt::format("Member {} of a set of {}", number, setSize);
            else
                made.rank = number;
            const ProcessId process = builder_.addProcess(std::move(made));
            entry->second = builder_.addLane({.process = process, .derived = true});
        }
        return entry->second;
    }

    TraceBuilder& builder_;
    std::map<std::pair<int, int>, LaneId> lanes_;
};

}  // namespace

bool hasHorovodLabels(const TraceBuilder& builder) {
    return std::ranges::any_of(builder.labels(), [](const Label& label) {
        return isHorovodOperation(label.category, label.name) || label.name.starts_with(kNegotiate);
    });
}

void addHorovodRanks(TraceBuilder& builder) {
    Trace& trace = builder.trace();
    std::vector<Operation> operations;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane)
        findOperations(builder, lane, operations);
    std::ranges::stable_sort(operations, {},
                             [](const Operation& each) { return each.negotiation.start; });
    std::set<int> ticking;
    for (const Operation& operation : operations) {
        for (const auto& tick : operation.ticks) ticking.insert(tick.first);
    }
    trace.operationsWithoutArrivals =
        std::ranges::count_if(operations, [](const Operation& each) { return each.ticks.empty(); });
    trace.notes.add("no-ticks",
                    "An operation has no rank ticks, as when its negotiation is cached. It shows "
                    "only in its tensor's lane.",
                    {}, trace.operationsWithoutArrivals);
    if (ticking.empty()) return;

    for (Process& process : trace.processes) {
        process.rank.reset();
        process.owner = "Tensors";
    }
    const std::uint32_t group = builder.processGroup("horovod");
    const int size = *ticking.rbegin() + 1;
    trace.processGroups[group].size = size;
    std::vector<int> members;
    std::vector<int> silent;
    for (int rank = 0; rank < size; ++rank) {
        members.push_back(rank);
        if (!ticking.contains(rank)) silent.push_back(rank);
    }
    trace.processGroups[group].members = RankList(std::move(members));
    trace.notes.add("horovod-ranks",
                    "The rank lanes are made from negotiation ticks: each bar starts when rank 0 "
                    "heard that the rank was ready. All times are rank 0's host times.");
    trace.notes.add("rank-without-ticks",
                    fmt::format("There is no tick, and so no lane, for {}.", nameRanks(silent)), {},
                    std::ssize(silent));
    ArgsReader args(builder.args());
    for (Operation& operation : operations) operation.shape = describe(operation, builder, args);
    addUpFused(operations);
    findProcessSets(operations, size);
    trace.notes.add("process-set",
                    "An operation belongs to a process set. The file does not say which ranks its "
                    "members are, so they have lanes of their own.",
                    {}, std::ranges::count_if(operations, &Operation::setSize));
    RankLanes lanes(builder);
    std::int64_t seq = 0;
    for (const Operation& operation : operations) {
        ++seq;
        if (!operation.ticks.empty()) lanes.add(operation, seq, group);
    }
}

}  // namespace ranklane::chrome
