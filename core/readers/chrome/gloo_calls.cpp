#include "core/readers/chrome/gloo_calls.h"

#include "core/readers/transfer_names.h"
#include "core/text/json_fields.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::chrome {
namespace {

/// A group starts its threads in one go, but other processes may take ids in between.
constexpr std::int64_t kWidestIdGap = 3;
constexpr std::size_t kThreadsOfGroup = 2;

}  // namespace

CollectiveCall callOf(LaneId lane, const Slice& slice) {
    return {.start = slice.start,
            .end = slice.end,
            .lane = lane,
            .state = slice.unfinished() ? CallState::Started : CallState::Finished};
}

void GlooCalls::addCall(LaneId lane, const Slice& slice, const Label& label,
                        std::string_view args) {
    const json::Value fields = json::parse(args);
    const json::Value& dimensions = json::member(fields, "Input Dims");
    const json::Value& types = json::member(fields, "Input type");
    CallShape shape{.op = opFromName(label.name),
                    .evidence = Evidence::HostCall,
                    .name = label.name,
                    .inputSizes = json::text(dimensions),
                    .inputElements = json::totalElementCount(dimensions)};
    if (types.is_array() && !types.empty()) shape.dtype = json::text(types.front());
    if (shape.op != Op::AllGather && shape.op != Op::Gather)
        shape.outputElements = shape.inputElements;
    // Only a scatter's root has inputs, and they are the whole array.
    if (shape.op == Op::Scatter) {
        const bool isRoot = dimensions.is_array() && !dimensions.empty();
        shape.outputElements = isRoot ? json::elementCount(dimensions.front()) : std::nullopt;
        if (!isRoot) shape.inputElements.reset();
    }
    calls_.push_back(callOf(lane, slice));
    calls_.back().shape = builder_.shape(shape);
}

void GlooCalls::addOperator(LaneId lane, const Slice& slice, const Label& label,
                            std::string_view args) {
    if (!isOneOf(label.name, {"c10d::send", "c10d::recv_"})) return;
    const json::Value fields = json::parse(args);
    const json::Value& inputs = json::member(fields, "Concrete Inputs");
    if (!inputs.is_array() || inputs.size() < 3) return;
    if (const auto peer = parseRank(json::text(inputs[2]))) peers_[{lane, slice.start}] = *peer;
}

std::optional<int> GlooCalls::localPeerOf(const CollectiveCall& call) const {
    auto found = peers_.upper_bound({call.lane, call.start});
    if (found == peers_.begin() || (--found)->first.first != call.lane) return std::nullopt;
    return found->second;
}

/// Numbers the sets of threads from 1, in the order in which they were started.
std::map<LaneId, std::uint32_t> GlooCalls::findPools(std::size_t groupCount) const {
    const Trace& trace = builder_.trace();
    std::map<std::int64_t, LaneId> threads;
    for (const CollectiveCall& call : calls_) {
        const auto id = parseNumber<std::int32_t>(trace.lanes[call.lane].id);
        if (id && !isPointToPoint(trace.shapes[call.shape].op)) threads[*id] = call.lane;
    }
    const bool allAreSeen = threads.size() == kThreadsOfGroup * groupCount;
    std::map<LaneId, std::uint32_t> pools;
    std::uint32_t pool = 0;
    std::size_t size = 0;
    std::int64_t previous = 0;
    for (const auto& [id, lane] : threads) {
        const bool isFull = size == kThreadsOfGroup && (allAreSeen || id > previous + 1);
        if (pool == 0 || isFull || (!allAreSeen && id - previous > kWidestIdGap)) {
            ++pool;
            size = 0;
        }
        ++size;
        previous = id;
        pools[lane] = pool;
    }
    return pools;
}

void GlooCalls::finish(const KinetoHeader& header) {
    if (calls_.empty()) return;
    Trace& trace = builder_.trace();
    std::vector<std::uint32_t> groups;
    for (const ProcessGroup& stated : header.groups) {
        if (!stated.runsOnHost && header.groups.size() > 1) continue;
        groups.push_back(builder_.processGroup(stated.name));
        ProcessGroup& group = trace.processGroups[groups.back()];
        if (!group.size) group = stated;
        group.runsOnHost = true;
    }
    const auto pools = groups.size() > 1 ? findPools(groups.size()) : decltype(findPools(0))();
    for (CollectiveCall call : calls_) {
        CallShape shape = trace.shapes[call.shape];
        if (groups.size() == 1) {
            shape.group = groups.front();
            const auto peer = isPointToPoint(shape.op) ? localPeerOf(call) : std::nullopt;
            if (peer) shape.peer = globalRank(*peer, trace.processGroups[shape.group]);
        } else if (const auto pool = pools.find(call.lane); pool != pools.end()) {
            shape.pool = pool->second;
        }
        shape.groupIsGuessed = shape.group != kNone || shape.pool > 0;
        if (shape.groupIsGuessed)
            trace.notes.add("group-inferred",
                            groups.size() == 1
                                ? "A collective named no process group. It was given the only one "
                                  "that its stream, or the rank, uses."
                                : "gloo names no process group. Each call was given the one that "
                                  "its thread seems to serve.");
        call.shape = builder_.shape(shape);
        trace.calls.push_back(call);
    }
}

}  // namespace ranklane::chrome
