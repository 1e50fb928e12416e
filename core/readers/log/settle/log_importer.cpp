#include "core/readers/log/settle/log_importer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "core/base/errors.h"
#include "core/base/sort_unique.h"
#include "core/readers/log/log_names.h"
#include "core/readers/log/settle/event_lanes.h"
#include "core/readers/log/settle/identification.h"
#include "core/readers/log/steps/metric_tables.h"
#include "core/readers/log/steps/series_layout.h"
#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

/// A rank, or else what tells a process from the others of its file.
using Identity = std::pair<std::optional<int>, std::string>;

class SectionImporter {
public:
    SectionImporter(LogContent& content, std::size_t index, const Zone* zone, bool keepsText,
                    TraceBuilder& builder)
        : content_(content),
          zone_(zone),
          keepsText_(keepsText),
          section_(content.sections[index]),
          builder_(builder),
          trace_(builder.trace()),
          end_(index + 1 < content.sections.size() ? content.sections[index + 1].firstSource
                                                   : static_cast<SourceId>(content.sources.size())),
          attempt_(content.sections.size() > 1 ? fmt::format("attempt_{}", index) : "") {}

    /// What has no times of its own begins at `start`. Returns where the section ends.
    Nanos run(Nanos start) {
        settleTimes();
        identifySources(content_.sources, section_, end_, builder_);
        nameIdentities();
        const std::size_t firstStep = trace_.steps.size();
        const std::size_t firstPhase = trace_.phases.size();
        addSteps(start);
        if (section_.marksOutput && trace_.steps.size() > firstStep) section_.events.clear();
        if (!steps_.hasClock) anchorSteps(firstStep, firstPhase);
        addMetricTables(section_.steps, section_.readings, content_.tables, builder_);
        section_.readings.clear();
        relateEventsToSteps();
        const Nanos end = placeEvents(section_.events, steps_, start, builder_.notes());
        if (!isValidTime(end)) throw ReadError("its durations add up to centuries");
        if (trace_.events.empty()) trace_.events.reserve(section_.events.size());
        for (PendingEvent& pending : section_.events) {
            const LaneId lane = eventLaneOf(pending);
            if (std::uint32_t& stack = pending.event.stack; stack != kNone)
                stack = builder_.stack(content_.stacks[stack]);
            drawEvent(std::move(pending), lane, keepsText_, builder_);
        }
        section_.events.clear();
        for (SourceId id = section_.firstSource; id < end_; ++id) {
            const auto own = processes_.find(identityOf(id));
            if (own != processes_.end()) trace_.writers[id].process = own->second;
        }
        return std::max(end, steps_.range.end);
    }

private:
    TimeRange settled(TimeRange range) const {
        if (range.empty()) return range;
        const auto [first, last] = std::minmax({settled(range.start), settled(range.end)});
        return {first, last};
    }

    Nanos settled(Nanos time) const {
        time = content_.clock.settled(time);
        return zone_ == nullptr ? time : time - zone_->offsetAt(time);
    }

    void settleTimes() {
        LogSection summary = section_.summary;
        if (summary.lastOutput) summary.lastOutput = settled(*summary.lastOutput);
        summary.times = settled(summary.times);
        summary.stamped = settled(summary.stamped);
        for (Interlude each : section_.interludes) {
            each.times = settled(each.times);
            trace_.interludes.push_back(each);
        }
        trace_.sections.push_back(std::move(summary));
        for (StepLine& line : section_.steps) {
            if (line.time()) line.rawTime = settled(line.rawTime);
        }
        // Blocks of lines are mentioned when they end.
        sortIfNeeded(section_.events, &PendingEvent::place);
        for (PendingEvent& pending : section_.events) {
            if (auto& time = pending.event.stated) time = settled(*time);
        }
    }

    void nameIdentities() {
        std::set<std::string_view> hosts;
        for (SourceId id = section_.firstSource; id < end_; ++id) {
            if (!trace_.writers[id].host.empty()) hosts.insert(trace_.writers[id].host);
        }
        // pdsh labels every line. A label on only some may be a key, as in "jinja2: /bin/jinja2".
        const bool hasUnlabelledFailure =
            std::ranges::any_of(section_.events, [&](const PendingEvent& each) {
                return isFailure(each.event.kind) && content_.sources[each.source] == Source();
            });
        for (SourceId id = section_.firstSource; id < end_; ++id) {
            const Source& source = content_.sources[id];
            const Writer& writer = trace_.writers[id];
            const bool mayBeKey = hasUnlabelledFailure && source == Source{.host = source.host};
            if (writer.rank) {
                identities_.emplace_back(writer.rank, "");
                continue;
            }
            std::vector<std::string> words;
            if (source.task)
                words.push_back(fmt::format("task {}", *source.task));
            else if (!writer.host.empty() && (hosts.size() > 1 || source.isNamed || mayBeKey))
                words.push_back(writer.host);
            else if (!source.address.empty() && source.host.empty())
                words.push_back(source.address);
            if (!source.role.empty())
                words.push_back(validUtf8(source.role));
            else if (writer.localRank)
                words.push_back(fmt::format("local rank {}", *writer.localRank));
            else if (!source.busId.empty() && source.isNamed)
                words.push_back("GPU " + source.busId);
            else if (writer.pid)
                words.push_back(fmt::format("pid {}", *writer.pid));
            if (words.empty() && source.isNamed) words.emplace_back("Launcher");
            identities_.emplace_back(std::nullopt, fmt::format("{}", fmt::join(words, " ")));
        }
    }

    const Identity& identityOf(SourceId id) const { return identities_[id - section_.firstSource]; }

    ProcessId processOf(const Identity& identity) {
        const auto [entry, isNew] = processes_.try_emplace(identity);
        const std::string& name = identity.second;
        if (isNew)
            entry->second = builder_.addProcess(
                {.id = "log",
                 .name = "Log",
                 .rank = identity.first,
                 .owner = attempt_ + (attempt_.empty() || name.empty() ? "" : "/") + name});
        return entry->second;
    }

    LaneId eventLaneOf(const PendingEvent& pending) {
        const char* name = pending.event.kind == EventKind::Timeout ? "watchdog" : "events";
        const ProcessId process = processOf(identityOf(pending.source));
        const auto [lane, isNew] = eventLanes_.try_emplace({process, name});
        if (isNew)
            lane->second =
                builder_.addLane({.process = process, .id = name, .name = name, .sortKey = 1});
        return lane->second;
    }

    void addSteps(Nanos start) {
        std::map<Identity, SourceId> firstOf;
        std::vector<SourceId> sameAs;
        for (SourceId id = section_.firstSource; id < end_; ++id)
            sameAs.push_back(firstOf.try_emplace(identityOf(id), id).first->second);
        for (std::deque<StepLine>* lines : {&section_.steps, &section_.readings}) {
            for (StepLine& line : *lines) line.source = sameAs[line.source - section_.firstSource];
        }
        const auto unlabelled = firstOf.find({});
        const std::vector<Series> all = findSeries(
            section_.steps, content_.tables,
            unlabelled == firstOf.end() ? std::nullopt : std::optional(unlabelled->second),
            builder_.notes());
        std::size_t count = trace_.steps.size();
        for (const Series& series : all) count += series.steps.size();
        if (count > 2 * trace_.steps.capacity()) trace_.steps.reserve(count);
        steps_.hasClock = !all.empty() && std::ranges::all_of(all, hasClock);
        for (const Series& series : all) {
            Identity identity = identityOf(series.source);
            if (series.copy > 0 && !identity.first)
                identity.second =
                    trimmed(fmt::format("{} Process {}", identity.second, series.copy));
            std::string name = series.name.empty() ? "steps" : series.name;
            if (series.copy > 0 && identity.first) name += fmt::format(" ({})", series.copy);
            const LaneId lane =
                builder_.addLane({.process = processOf(identity), .id = name, .name = name});
            const Nanos end = layOutSeries(series, content_.tables, lane, start, builder_);
            steps_.range.include({trace_.steps[series.steps.front()->drawn].range.start, end});
        }
    }

    /// Steps with no times end where the first failure after them that has a time begins.
    void anchorSteps(std::size_t firstStep, std::size_t firstPhase) {
        if (steps_.range.empty() || steps_.range.end >= kEarliestWallClock / 2) return;
        const auto last = std::find_if(section_.steps.rbegin(), section_.steps.rend(),
                                       [](const StepLine& line) { return line.drawn != kNone; });
        std::optional<Nanos> by;
        for (const PendingEvent& pending : section_.events) {
            if (!pending.event.stated) continue;
            const Nanos time = *pending.event.stated - pending.ranFor.value_or(0);
            const bool isAfter = pending.place >= last->place;
            by = time - (isAfter ? steps_.range.end : steps_.range.start);
            if (isAfter) break;
        }
        if (!by) return;
        for (Step& step : std::span(trace_.steps).subspan(firstStep))
            step.range = step.range.shifted(*by);
        for (Phase& phase : std::span(trace_.phases).subspan(firstPhase))
            phase.range = phase.range.shifted(*by);
        steps_.range = steps_.range.shifted(*by);
        builder_.notes().add(
            "steps-anchored",
            "Steps with no times are drawn next to the nearest event that has one.");
    }

    void relateEventsToSteps() {
        auto line = section_.steps.begin();
        std::optional<Nanos> end;
        for (PendingEvent& pending : section_.events) {
            for (; line != section_.steps.end() && line->place <= pending.place; ++line) {
                if (line->drawn == kNone) continue;
                end = std::max(end.value_or(-kMaxTime), line->covers > 0
                                                            ? trace_.steps[line->drawn].range.end
                                                            : trace_.phases[line->drawn].range.end);
            }
            steps_.endBefore.push_back(end);
        }
    }

    LogContent& content_;
    const Zone* zone_;
    bool keepsText_;
    Section& section_;
    TraceBuilder& builder_;
    Trace& trace_;
    SourceId end_;
    std::string attempt_;
    std::vector<Identity> identities_;
    std::map<Identity, ProcessId> processes_;
    std::map<std::pair<ProcessId, std::string_view>, LaneId> eventLanes_;
    StepPlaces steps_;
};

bool logsLoss(const Section& section) {
    constexpr std::size_t kFewestReadings = 10;
    return section.readings.size() >= kFewestReadings;
}

/// Any text may say "error" or "done", so those count only in a log.
bool showsJob(const Section& section) {
    return section.summary.lastStep || !section.steps.empty() || logsLoss(section) ||
           !section.summary.times.empty() ||
           std::ranges::any_of(section.events, [](const PendingEvent& each) {
               const EventKind kind = each.event.kind;
               return kind != EventKind::UnknownError && kind != EventKind::Closing &&
                      kind != EventKind::Finished && kind != EventKind::RareLine &&
                      (kind != EventKind::Exception || each.endsTraceback);
           });
}

/// A launcher's first lines, which a buffer held back, or a scheduler's epilogue look like a new
/// start. With nothing of a job in them, they are none.
bool isLeftOver(const Section& last) {
    constexpr std::uint32_t kMostLeftOverLines = 30;
    return last.events.empty() && !showsJob(last) && last.tally.ordinaryLines <= kMostLeftOverLines;
}

/// Gives each section that has nothing to draw one mark, which leads to its text.
void markBlankSections(LogContent& content, Trace& trace) {
    const bool isLog = isNamedLikeLog(trace.path) && !trace.pages.empty();
    const bool isOfJob = isLog || std::ranges::any_of(content.sections, showsJob);
    trace.isBlank = true;
    for (Section& section : content.sections) {
        if (&section == &content.sections.back() && content.sections.size() > 1 &&
            isLeftOver(section)) {
            section.summary.beginsLaunch = false;
            continue;
        }
        if (!isOfJob) section.events.clear();
        const bool trains = section.summary.lastStep || logsLoss(section);
        trace.isBlank = trace.isBlank && section.events.empty() && !trains;
        if (!section.events.empty() || !isOfJob || (!isLog && !trains) || content.sources.empty())
            continue;
        const TimeRange times = section.summary.times;
        section.marksOutput = true;
        section.events.push_back(
            {.event = {.stated = times.empty() ? std::nullopt : std::optional(times.start),
                       .line = section.summary.firstLine,
                       .text = "Output"},
             .source = section.firstSource});
    }
}

}  // namespace

void importLog(LogContent& content, const LogOptions& options, TraceBuilder& builder) {
    const std::optional<Zone>& zone = options.zone;
    Trace& trace = builder.trace();
    trace.rules = content.ruleNotes;
    builder.notes().add(content.notes);
    markBlankSections(content, trace);
    trace.zone = content.clock.zone();
    const std::optional<Nanos> dated = content.clock.lastDated();
    const Zone* given = zone && !trace.zone && dated ? &*zone : nullptr;
    if (given != nullptr) trace.zone = given->offsetAt(*dated);
    Nanos start = 0;
    std::vector<std::deque<StepLine>*> lines;
    for (std::size_t i = 0; i < content.sections.size(); ++i) {
        start = SectionImporter(content, i, given, options.keepsText, builder).run(start);
        lines.push_back(&content.sections[i].steps);
    }
    if (options.drawsEachStep)
        drawSteps(lines, content.tables, builder);
    else
        outlineSteps(builder);
    trace.events.shrink_to_fit();
    trace.writers.shrink_to_fit();
    trace.processes.shrink_to_fit();
    trace.firstDay = content.clock.firstDay();
    const auto isTimed = [](const LogEvent& event) { return event.stated.has_value(); };
    if (trace.steps.empty() && std::ranges::none_of(trace.events, isTimed))
        trace.timesAreLaidOut = true;
    // Lines that were not kept may have told the day.
    const auto hasTimes = [](const LogSection& each) { return !each.times.empty(); };
    if (trace.timesAreLaidOut && std::ranges::none_of(trace.events, isTimed) &&
        std::ranges::none_of(trace.sections, hasTimes))
        trace.firstDay.reset();
    trace.isBlank = trace.isBlank && trace.steps.empty();
    const bool onlyStacks = trace.steps.empty() &&
                            std::ranges::count(trace.events, EventKind::Thread, &LogEvent::kind) ==
                                std::ssize(trace.events);
    trace.format = onlyStacks ? "stacks" : "step-log";
    if (content.sections.size() > 1)
        builder.notes().add("restarts",
                            "The job starts again in this log. Each start is an attempt.", {},
                            std::ssize(content.sections) - 1);
}

}  // namespace ranklane::logs
