#include "core/readers/chrome/kineto_calls.h"

#include <set>

#include "core/readers/rank_list.h"
#include "core/text/json_fields.h"
#include "core/text/strings.h"

namespace ranklane::chrome {
namespace {

constexpr std::string_view kCollectiveKey = "\"Collective name\"";

CallShape glooShape(const Label& label, std::string_view args) {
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
    return shape;
}

}  // namespace

void KinetoCalls::addCall(LaneId lane, const Slice& slice, const Label& label,
                          std::string_view args) {
    const bool isGloo = label.name.starts_with("gloo:") && label.category != "collective";
    if (!isGloo && !isCollectiveKernel(label.name)) return;
    Pending pending{{.start = slice.start,
                     .end = slice.end,
                     .lane = lane,
                     .state = slice.unfinished() ? CallState::Started : CallState::Finished}};
    if (isGloo) {
        pending.call.shape = builder_.shape(glooShape(label, args));
    } else if (contains(args, kCollectiveKey)) {
        readCollectiveArgs(args, {.op = opFromName(label.name), .name = label.name}, pending.call);
    } else {
        pending.call.shape = builder_.shape({.op = opFromName(label.name), .name = label.name});
        pending.externalId = json::scanInteger(args, "\"External id\"");
    }
    pending_.push_back(pending);
}

void KinetoCalls::addStep(LaneId lane, const Slice& slice, const Label& label,
                          std::string_view args) {
    const bool fromProfiler = label.name.starts_with("ProfilerStep#");
    const auto number = fromProfiler
                            ? parseNumber<std::int64_t>(withoutPrefix(label.name, "ProfilerStep#"))
                            : json::scanInteger(args, "\"step\"");
    if (!number || slice.unfinished()) return;
    const auto logged = json::scanInteger(args, "\"duration_ns\"");
    builder_.trace().steps.push_back({lane, fromProfiler ? "ProfilerStep" : "step", *number,
                                      slice.range(), fromProfiler ? slice.duration() : logged});
}

void KinetoCalls::addLaunch(const Slice& slice, std::string_view args) {
    if (!contains(args, kCollectiveKey)) return;
    if (const auto id = json::scanInteger(args, "\"External id\""))
        launches_.try_emplace(*id, slice.args);
}

void KinetoCalls::readCollectiveArgs(std::string_view args, CallShape shape, CollectiveCall& call) {
    const json::Value fields = json::parse(args);
    const auto field = [&](std::string_view key) -> const json::Value& {
        return json::member(fields, key);
    };
    if (const Op op = opFromName(json::text(field("Collective name"))); op != Op::Other)
        shape.op = op;
    shape.dtype = json::text(field("dtype"));
    shape.inputElements = json::integer(field("In msg nelems"));
    shape.outputElements = json::integer(field("Out msg nelems"));
    if (isPointToPoint(shape.op))
        shape.peer = json::smallInteger(field(shape.op == Op::Send ? "Dst Rank" : "Src Rank"));

    std::string name = json::text(field("Process Group Name"));
    if (name.empty()) name = json::text(field("Process Group ID"));
    const auto size = json::smallInteger(field("Group size"));
    const std::string members = json::text(field("Process Group Ranks"));
    // The oldest args give no name; the members, or else the size, stand in for one.
    if (name.empty() && size) name = members.size() > 2 ? members : "of " + std::to_string(*size);
    if (!name.empty()) {
        shape.group = builder_.processGroup(name);
        ProcessGroup& group = builder_.trace().processGroups[shape.group];
        if (!group.size) {
            group.size = size;
            group.description = json::text(field("Process Group Description"));
            group.members = parseRankList(members, size);
        }
    }
    call.seq = seqOrNone(json::integer(field("Seq")));
    call.shape = builder_.shape(shape);
}

void KinetoCalls::guessGroups(const KinetoHeader& header) {
    Trace& trace = builder_.trace();
    std::map<LaneId, std::set<std::uint32_t>> groupsOnLane;
    for (const Pending& each : pending_) {
        const std::uint32_t group = trace.shapes[each.call.shape].group;
        if (group != kNone) groupsOnLane[each.call.lane].insert(group);
    }
    for (Pending& each : pending_) {
        if (trace.shapes[each.call.shape].group != kNone) continue;
        CallShape shape = trace.shapes[each.call.shape];
        const std::set<std::uint32_t>& named = groupsOnLane[each.call.lane];
        if (named.size() == 1)
            shape.group = *named.begin();
        else if (named.empty() && header.groups.size() == 1)
            shape.group = builder_.processGroup(header.groups.front().name);
        else
            continue;
        shape.groupIsGuessed = true;
        each.call.shape = builder_.shape(shape);
        trace.notes.add("group-inferred",
                        "A collective named no process group. It was given the only one that its "
                        "stream, or the rank, uses.");
    }
}

void KinetoCalls::finish(const KinetoHeader& header) {
    Trace& trace = builder_.trace();
    ArgsReader args(builder_.args());
    for (Pending& each : pending_) {
        const auto launch = each.externalId ? launches_.find(*each.externalId) : launches_.end();
        if (launch != launches_.end())
            readCollectiveArgs(args.text(launch->second), trace.shapes[each.call.shape], each.call);
    }
    guessGroups(header);
    for (ProcessGroup& group : trace.processGroups) {
        const auto stated = std::ranges::find(header.groups, group.name, &ProcessGroup::name);
        if (stated == header.groups.end()) continue;
        if (!group.size) group.size = stated->size;
        if (group.description.empty()) group.description = stated->description;
        if (group.members.empty() && group.size == std::ssize(stated->members))
            group.members = stated->members;
    }
    for (const Pending& each : pending_) trace.calls.push_back(each.call);
}

}  // namespace ranklane::chrome
