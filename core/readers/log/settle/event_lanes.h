#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/log/log_content.h"

namespace ranklane::logs {

/// Where a section's steps lie, for placing its events among them.
struct StepPlaces {
    /// For a pending, by its index: the latest end of the steps before it, if there are any.
    std::vector<std::optional<Nanos>> endBefore;
    TimeRange range;
    bool hasClock = false;
};

/// Sets each pending's time. What has a stated time that fits the steps goes there, and the rest
/// follow in the order of the file. Returns where the last ends.
Nanos placeEvents(std::deque<PendingEvent>& events, const StepPlaces& steps, Nanos start,
                  ImportNotes& notes);

/// Adds the event to the trace, with its slice.
void drawEvent(PendingEvent pending, LaneId lane, bool keepsText, TraceBuilder& builder);

}  // namespace ranklane::logs
