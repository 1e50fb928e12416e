#include "core/readers/flight_recorder/entry.h"

#include <cmath>

#include "core/text/strings.h"

namespace ranklane::recorder {
namespace {

const Value kAbsent{};
constexpr std::size_t kLongestName = 256;

std::optional<Nanos> timeOf(const Value& value, Nanos unit) {
    const auto time = value.integer();
    // The JSON form writes 0 for a time that it does not know.
    return time && *time > 0 && *time <= kMaxTime / 2 / unit ? std::optional(*time * unit)
                                                             : std::nullopt;
}

CallState stateOf(const Entry& entry, std::string_view state) {
    if (state == "completed") return CallState::Finished;
    // gloo has no GPU events to ask, so its finished calls stay "scheduled" and are only retired.
    if (entry.retired) return entry.runsOnHost() ? CallState::Finished : CallState::TimedOut;
    return state == "started" ? CallState::Started : CallState::Scheduled;
}

}  // namespace

Entry readEntry(const Value& fields) {
    Entry entry{.fields = &fields};
    entry.groupName = entry.groupDescription = entry.inputSizes = entry.outputSizes = entry.dtypes =
        entry.frames = &kAbsent;
    std::string_view state;
    std::optional<bool> retired;
    std::optional<Nanos> started;
    std::optional<Nanos> completed;
    fields.forEachMember([&](const Value& keyValue, const Value& value) {
        const std::string_view key = keyValue.string();
        if (key == "profiling_name")
            entry.name = value.string().substr(0, kLongestName);
        else if (key == "state")
            state = value.string();
        else if (key == "retired")
            retired = value.isTrue();
        else if (key == "is_p2p")
            entry.isP2p = value.isTrue();
        else if (key == "pg_id")
            entry.groupId = value.integer();
        else if (key == "record_id")
            entry.recordId = value.integer();
        else if (key == "collective_seq_id" || key == "seq_id")
            entry.seq = seqOrNone(value.integer());
        else if (key == "p2p_seq_id")
            entry.p2pSeq = seqOrNone(value.integer());
        else if (key == "time_created_ns")
            entry.created = timeOf(value, 1);
        else if (key == "time_created_us")
            entry.created = timeOf(value, kMicrosecond);
        else if (key == "time_discovered_started_ns")
            started = timeOf(value, 1);
        else if (key == "time_discovered_completed_ns")
            completed = timeOf(value, 1);
        else if (key == "timeout_ms")
            entry.timeoutMs = value.integer();
        else if (key == "input_sizes")
            entry.inputSizes = &value;
        else if (key == "output_sizes")
            entry.outputSizes = &value;
        else if (key == "frames")
            entry.frames = &value;
        else if (key == "input_dtypes" || key == "output_dtypes") {
            if (!value.items().empty() && (key == "input_dtypes" || entry.dtypes == &kAbsent))
                entry.dtypes = &value;
        } else if (key == "process_group" && value.items().size() == 2) {
            entry.groupName = value.items().data();
            entry.groupDescription = &value.items()[1];
        } else if (key == "duration_ms") {
            const double millis = value.number().value_or(0);
            if (millis > 0 && millis < 1e11) entry.duration = std::llround(millis * kMillisecond);
        }
    });
    entry.isP2p = entry.isP2p || containsAny(entry.name, {":send", ":recv"});
    entry.hasState = !state.empty() && (retired.has_value() || state == "completed");
    entry.retired = retired.value_or(false);
    entry.state = stateOf(entry, state);
    entry.wasSeenToStart = started || state == "started";
    entry.noticed = std::max(started, completed);
    entry.number = entry.isP2p && entry.p2pSeq != kNoSeq ? entry.p2pSeq : entry.seq;
    return entry;
}

}  // namespace ranklane::recorder
