#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/log/log_content.h"

namespace ranklane::logs {

/// Where an episode's steps lie, for placing its events among them.
struct StepPlaces {
    /// For a mention, by its index: the latest end of the steps before it, if there are any.
    std::vector<std::optional<Nanos>> endBefore;
    TimeRange range;
    bool hasClock = false;
};

/// Sets each mention's time. What has a stated time that fits the steps goes there, and the rest
/// follow in the order of the file. Returns where the last ends.
Nanos placeMentions(std::deque<Mention>& mentions, const StepPlaces& steps, Nanos start,
                    ImportNotes& notes);

/// Adds the event to the trace, with its slice.
void drawMention(Mention mention, LaneId lane, TraceBuilder& builder);

}  // namespace ranklane::logs
