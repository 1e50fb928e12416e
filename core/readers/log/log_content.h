#pragma once

#include <set>

#include "core/base/import_notes.h"
#include "core/model/series.h"
#include "core/readers/log/steps/progress.h"
#include "core/rules/matches.h"

/// What a scan of a log collects, before it is known who is who. All of it can be copied.
namespace ranklane::logs {

using rules::Ends;
using rules::Match;
using rules::Matches;
using rules::Role;

/// How much a log has shown so far of a job that goes on.
struct Tally {
    std::uint32_t rises = 0;          ///< Of any counter.
    std::uint32_t ordinaryLines = 0;  ///< That are part of no failure and of no warning.
    std::uint64_t bytes = 0;
};

/// An event, with neither lane nor place on the timeline yet.
struct PendingEvent {
    LogEvent event;
    SourceId source = 0;
    std::uint32_t place = 0;
    Ends ends = Ends::Usually;
    Tally before;
    std::optional<Nanos> ranFor;  ///< Of a timeout.
    /// Of the group that a process joined, or whose calls were counted.
    std::optional<int> groupSize;
    bool endsTraceback = false;
    bool wasLogged = false;  ///< A logger printed its traceback, so something had caught it.
    bool isHarmless = false;
    bool isDropped = false;
};

/// An index into Section::events.
using EventId = std::uint32_t;

/// What a log holds of one attempt.
struct Section {
    SourceId firstSource = 0;
    std::deque<StepLine> steps;
    /// Lines that name numbers, but have no time or no count to be steps by.
    std::deque<StepLine> readings;
    std::vector<Interlude> interludes;
    std::deque<PendingEvent> events;
    LogSection summary;
    Progress progress;
    Tally tally;
    std::optional<Nanos> lastRiseTime;
    bool hasLauncher = false;
    bool marksOutput = false;  ///< Its one event only stands for its text.
    std::optional<int> worldSize;
    /// The ranks of local rank 0, for each launcher that tells.
    std::set<int> firstRanks;
    std::set<int> announcedRanks;  ///< That its processes state as they start, with no label.
    std::set<int> ownRanks;        ///< Likewise, where one process writes the file.
};

class LogContent {
public:
    /// Equal sources of one section share an id.
    SourceId idOf(const Source& source);
    Section& section() { return sections.back(); }
    const Section& section() const { return sections.back(); }
    void beginSection();

    EventId addEvent(EventKind kind, const Record& record, SourceId source);
    /// The reference stays valid.
    PendingEvent& operator[](EventId id) { return section().events[id]; }
    /// Gives the event the kind of the rule, and what else the rule says of it.
    void apply(const rules::Rule& rule, PendingEvent& pending);
    /// kNone for an empty one.
    std::uint32_t idOf(const Stack& stack);
    /// Of the first timestamp in `text`.
    std::optional<Nanos> timeIn(std::string_view text);

    std::deque<Source> sources;
    std::deque<Section> sections = std::deque<Section>(1);
    std::vector<Stack> stacks;
    std::vector<RuleNote> ruleNotes;
    StepTables tables;
    LogClock clock;
    ImportNotes notes;

private:
    std::unordered_multimap<std::size_t, SourceId> sourceIds_;  ///< By their hash.
    std::optional<SourceId> latest_;
    std::map<Stack, std::uint32_t> stackIds_;
    std::map<const rules::Rule*, std::uint32_t> ruleIds_;
};

/// As much of a line as an event keeps.
std::string eventTextOf(std::string_view line);

}  // namespace ranklane::logs
