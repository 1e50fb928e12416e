#include "core/readers/chrome/converted_dump.h"

#include <fmt/format.h>

#include <set>

#include "core/readers/chrome/categories.h"
#include "core/text/json_fields.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::chrome {
namespace {

struct Entry {
    CollectiveCall call;
    CallShape shape;
    Stack stack;
};

Entry readEntry(LaneId lane, const Slice& slice, const Label& label, std::string_view args) {
    const json::Value fields = json::parse(args);
    const json::Value& inputs = json::member(fields, "input_sizes");
    const json::Value& outputs = json::member(fields, "output_sizes");
    const json::Value& seq =
        json::member(fields, fields.contains("seq_id") ? "seq_id" : "collective_seq_id");
    CallState state = label.category == "started" ? CallState::Started : CallState::Scheduled;
    if (label.category == "completed") state = CallState::Finished;
    return {.call = {.start = slice.start,
                     .end = slice.end,
                     .seq = seqOrNone(json::integer(seq)),
                     .lane = lane,
                     .state = state},
            .shape = {.op = opFromName(label.name),
                      .evidence = Evidence::Recorder,
                      .name = label.name,
                      .inputSizes = json::text(inputs),
                      .outputSizes = json::text(outputs),
                      .inputElements = json::totalElementCount(inputs),
                      .outputElements = json::totalElementCount(outputs)}};
}

StackFrame readFrame(const Label& label) {
    const std::size_t colon = label.name.rfind(':');
    const auto line = parseNumber<int>(std::string_view(label.name).substr(colon + 1));
    return {line ? label.name.substr(0, colon) : label.name, label.category, line.value_or(0)};
}

/// A gather's output is as many times its input as the group has members; a scatter's the reverse.
std::optional<int> inferGroupSize(const std::vector<Entry>& entries) {
    std::set<std::int64_t> sizes;
    for (const Entry& entry : entries) {
        const CallShape& shape = entry.shape;
        if ((shape.op != Op::AllGather && shape.op != Op::ReduceScatter) || !shape.inputElements ||
            !shape.outputElements)
            continue;
        const auto [shard, whole] = std::minmax(*shape.inputElements, *shape.outputElements);
        if (shard > 0 && whole > shard && whole % shard == 0) sizes.insert(whole / shard);
    }
    if (sizes.size() != 1 || *sizes.begin() > kMaxRank) return std::nullopt;
    return static_cast<int>(*sizes.begin());
}

/// Real collectives never all take the very same time.
void markPlaceholders(TraceBuilder& builder, std::vector<Entry>& entries) {
    std::set<Nanos> durations;
    std::int64_t timed = 0;
    for (const Entry& entry : entries) {
        if (const auto duration = entry.call.duration()) {
            durations.insert(*duration);
            ++timed;
        }
    }
    if (durations.size() != 1 || timed < 2) return;
    builder.notes().add(
        "placeholder-durations",
        fmt::format("Every finished collective lasts exactly {}, whatever its size. That is a "
                    "placeholder, so no duration or bandwidth is shown.",
                    formatDuration(*durations.begin())),
        {}, timed);
    std::set<LaneId> lanes;
    for (Entry& entry : entries) {
        entry.call.measured = false;
        if (entry.call.end != kOpenEnd) entry.call.end = entry.call.start;
        lanes.insert(entry.call.lane);
    }
    for (const LaneId lane : lanes) {
        builder.editLane(lane, [&](std::vector<Slice>& slices) {
            for (Slice& slice : slices) {
                const Label label = builder.labels()[slice.label];
                if (label.form == Form::Span)
                    slice.label = builder.label(label.name, label.category, label.kind, Form::Mark);
            }
        });
    }
}

}  // namespace

bool hasConvertedDumpLabels(const TraceBuilder& builder) {
    return std::ranges::any_of(builder.labels(), [](const Label& label) {
        return isRecorderEntry(label.category, label.name);
    });
}

void addConvertedDumpCalls(TraceBuilder& builder) {
    Trace& trace = builder.trace();
    ArgsReader args(builder.args());
    std::vector<Entry> entries;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        builder.editLane(lane, [&](const std::vector<Slice>& slices) {
            for (const Slice& slice : slices) {
                const Label& label = builder.labels()[slice.label];
                if (isRecorderEntry(label.category, label.name)) {
                    entries.push_back(readEntry(lane, slice, label, args.text(slice.args)));
                } else if (!entries.empty() && entries.back().call.lane == lane &&
                           entries.back().call.start == slice.start) {
                    entries.back().stack.push_back(readFrame(label));
                }
            }
        });
    }
    markPlaceholders(builder, entries);

    const std::uint32_t group = builder.processGroup("");
    if (const auto size = inferGroupSize(entries)) {
        trace.processGroups[group].size = size;
        trace.notes.add("group-size-inferred",
                        fmt::format("The file names no process group. The sizes of its gathers and "
                                    "scatters imply {} ranks.",
                                    *size));
    }
    for (Entry& entry : entries) {
        std::ranges::reverse(entry.stack);
        entry.shape.group = group;
        entry.shape.groupIsGuessed = true;
        entry.call.shape = builder.shape(entry.shape);
        entry.call.stack = builder.stack(entry.stack);
        trace.calls.push_back(entry.call);
    }
}

}  // namespace ranklane::chrome
