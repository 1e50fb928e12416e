#include "core/readers/log/settle/event_lanes.h"

#include <fmt/format.h>

#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

constexpr std::size_t kLongestEventName = 100;

std::string sliceNameOf(const LogEvent& event, const Stack& stack) {
    switch (event.kind) {
        case EventKind::Timeout:
            if (event.seq == kNoSeq)
                return event.op == Op::Other ? "timeout"
                                             : fmt::format("timeout: {}", nameOf(event.op));
            return fmt::format("timeout: {} #{}", nameOf(event.op), event.seq);
        case EventKind::Terminated: return "stopped by its launcher";
        case EventKind::Exit: return event.code ? fmt::format("exit code {}", *event.code) : "exit";
        case EventKind::Joined: return "joined";
        case EventKind::Stall: return "no more steps";
        case EventKind::Finished: return "finished";
        case EventKind::Progress: return "asked to dump";
        case EventKind::Awaited: return "awaited by others";
        case EventKind::Thread: return "in " + sourceIn(stack).value_or(stack.front()).function;
        default: return validUtf8(event.text.substr(0, kLongestEventName));
    }
}

}  // namespace

Nanos placeEvents(std::deque<PendingEvent>& events, const StepPlaces& steps, Nanos start,
                  ImportNotes& notes) {
    const auto fits = [&](const PendingEvent& pending) {
        const std::optional<Nanos> time = pending.event.stated;
        return time && (steps.range.empty() || gapBetween({*time, *time}, steps.range) < 30 * kDay);
    };
    const auto firstTimed = std::ranges::find_if(events, fits);
    Nanos cursor = start;
    if (firstTimed != events.end())
        cursor = *firstTimed->event.stated - firstTimed->ranFor.value_or(0);
    if (!steps.range.empty()) cursor = steps.range.start;
    const Nanos apart =
        firstTimed == events.end() && steps.range.empty() ? kMillisecond : kMicrosecond;
    Nanos end = cursor;
    std::optional<Nanos> waitStart;
    for (std::size_t i = 0; i < events.size(); ++i) {
        PendingEvent& pending = events[i];
        LogEvent& event = pending.event;
        const Nanos length = pending.ranFor.value_or(0);
        cursor = std::max(cursor, steps.endBefore[i].value_or(cursor));
        if (fits(pending)) {
            event.time = *event.stated - length;
        } else if (pending.ranFor) {
            // Ranks that time out have waited side by side.
            event.time = *(waitStart = std::max(waitStart.value_or(cursor),
                                                steps.endBefore[i].value_or(-kMaxTime)));
            notes.add("timeout-placed",
                      "Timeouts with no time are drawn from the end of the last logged step. The "
                      "steps after it were not logged.");
        } else {
            event.time = cursor + apart;
            if (isFailure(event.kind))
                notes.add("events-in-order",
                          "Events with no time are drawn in the order of the file.",
                          fmt::format("line {}", event.line));
        }
        cursor = event.time + length;
        end = std::max(end, cursor);
    }
    return end;
}

void drawEvent(PendingEvent pending, LaneId lane, bool keepsText, TraceBuilder& builder) {
    LogEvent& event = pending.event;
    event.lane = lane;
    const Stack stack = builder.trace().stack(event.stack);
    const ArgsId args = keepsText
                            ? builder.args().add(fmt::format(R"({{"line": {}, "text": {}}})",
                                                             event.line, jsonString(event.text)))
                            : kNone;
    const bool isTimeout = event.kind == EventKind::Timeout;
    Form form = isTimeout ? Form::Mark : Form::Instant;
    if (pending.ranFor) form = Form::Span;
    const bool isGrave =
        isTimeout || (mayBeCause(event.kind) && !event.wasSurvived && event.code != -15);
    builder.addSlice(
        lane, {event.time, event.time + pending.ranFor.value_or(0),
               builder.label(sliceNameOf(event, stack), isTimeout ? "log_timeout" : "log_event",
                             isGrave ? Kind::Fault : Kind::Phase, form),
               args});
    builder.trace().events.push_back(std::move(event));
}

}  // namespace ranklane::logs
