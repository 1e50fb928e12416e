#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/log/log_content.h"

namespace ranklane::logs {

/// Works out who an episode's speakers are, which are those from `episode.firstSpeaker` on that the
/// trace has no writer for yet, up to `end`. Adds one writer for each, with no process.
void identifySpeakers(const std::deque<Speaker>& speakers, const Episode& episode, SpeakerId end,
                      TraceBuilder& builder);

/// Gives the mentions of unlabelled processes speakers that hold their rank in a group, where that
/// group seems to be the one of all ranks. It comes before `identifySpeakers`.
void adoptGroupRanks(LogContent& content);

}  // namespace ranklane::logs
