#pragma once

#include "core/analysis/findings/finding.h"

namespace ranklane {

/// An event of a log, with what the whole job knows of its writer.
struct Logged {
    EventRef ref;
    const LogEvent* event = nullptr;
    WorkerId worker = 0;
    std::optional<int> rank;
    std::string_view host;
    std::optional<Nanos> time;  ///< As stated, with its file's placement.
    bool isDated = false;       ///< Whether `time` can be held against those of other files.
    EventKind kind = EventKind::Other;  ///< The event's, so that a search need not go there.

    const LogEvent* operator->() const { return event; }
};

/// By AttemptId; in order of file and line.
std::vector<std::vector<Logged>> loggedByAttempt(const Job& job);

/// From `a` to `b`, where both state a time on one calendar.
std::optional<Nanos> timeBetween(const Logged& a, const Logged& b);

/// By their times where those are clearly apart, else by their places in one file. False where
/// nothing tells.
bool isBefore(const Logged& a, const Logged& b);

/// The one that no other is known to be before. `events` must not be empty.
const Logged& earliestOf(std::span<const Logged* const> events);

/// Sorted, without repeats and without the unknown.
std::vector<int> ranksOf(std::span<const Logged* const> events);

/// Adds a line to a finding's evidence, up to a few. The first gives it its place on the timeline.
void cite(Finding& finding, const Logged& line);

}  // namespace ranklane
