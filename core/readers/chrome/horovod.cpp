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
        }
    }
}

class RankLanes {
public:
    explicit RankLanes(TraceBuilder& builder) : builder_(builder), args_(builder.args()) {}

    void add(const Operation& operation, std::int64_t seq, std::uint32_t group) {
        const std::string tensor = builder_.trace().processOf(operation.lane).name;
        const std::uint32_t shape = builder_.shape(describe(operation, tensor, group));
        const LabelId label = builder_.label(tensor, "collective", Kind::Communication);
        const Nanos end = operation.transfer ? operation.transfer->end : operation.negotiation.end;
        for (const auto& [rank, ready] : operation.ticks) {
            const Slice slice{ready, std::max(ready, end), label,
                              operation.transfer ? operation.transfer->args : kNone};
            builder_.addSlice(laneOf(rank), slice);
            builder_.trace().calls.push_back(
                {.start = slice.start,
                 .end = slice.end,
                 .seq = seq,
                 .shape = shape,
                 .lane = laneOf(rank),
                 .state = slice.unfinished() ? CallState::Started : CallState::Finished,
                 .measured = operation.transfer.has_value()});
        }
    }

private:
    CallShape describe(const Operation& operation, const std::string& tensor, std::uint32_t group) {
        CallShape shape{.op = opFromName(builder_.labels()[operation.negotiation.label].name),
                        .evidence = Evidence::Negotiation,
                        .name = tensor,
                        .group = group};
        if (!operation.transfer || operation.transfer->unfinished()) return shape;
        const json::Value fields = json::parse(args_.text(operation.transfer->args));
        shape.transfer = operation.transfer->duration();
        shape.dtype = json::text(json::member(fields, "dtype"));
        shape.outputSizes = json::text(json::member(fields, "shape"));
        shape.outputElements = json::elementCount(json::parse(shape.outputSizes));
        // Only the output is recorded, which for these two says nothing exact about the input.
        if (shape.op != Op::AllGather && shape.op != Op::ReduceScatter)
            shape.inputElements = shape.outputElements;
        return shape;
    }

    LaneId laneOf(int rank) {
        const auto [entry, isNew] = lanes_.try_emplace(rank);
        if (isNew) {
            const ProcessId process = builder_.addProcess(
                {.id = fmt::format("rank {}", rank), .name = "Horovod tensors", .rank = rank});
            entry->second = builder_.addLane({.process = process, .derived = true});
        }
        return entry->second;
    }

    TraceBuilder& builder_;
    ArgsReader args_;
    std::map<int, LaneId> lanes_;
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
    RankLanes lanes(builder);
    std::int64_t seq = 0;
    for (const Operation& operation : operations) {
        ++seq;
        if (!operation.ticks.empty()) lanes.add(operation, seq, group);
    }
}

}  // namespace ranklane::chrome
