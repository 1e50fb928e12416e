#include "core/readers/log/record_reader.h"

#include "core/base/errors.h"
#include "core/readers/log/settle/endings.h"
#include "core/readers/log/settle/identification.h"

namespace ranklane::logs {
namespace {

constexpr std::size_t kMostStarts = 10'000;
/// After more lines with no time, the last time says little of when the job fell silent.
constexpr std::uint32_t kMostLinesAfterStamp = 3;

/// A row of JSON or a Python dict, whose strings may quote anything.
bool isData(std::string_view body) {
    return (standsAt(body, 0, "{\"") || standsAt(body, 0, "{'")) &&
           !body.starts_with("{'train_runtime'");
}

}  // namespace

void RecordReader::takeBar(Record& record, const Bar& bar) {
    content_.section().tally.bytes += record.text.size();
    const bool isAwaited = std::exchange(follow_.awaitsBar, false);
    // Its title may be a table's row.
    Record named = record;
    std::optional<std::string> row = heads_.named(bar.title);
    if (row) named.body = row->append(" ").append(record.body.substr(bar.title.size()));
    if (const auto step =
            bars_.stepOf(row ? findBar(*row).value_or(bar) : bar, named, content_.tables)) {
        takeStep(record, *step);
        noteOutput(record);
        // tqdm draws ten times a second at most, and again after each line that is printed.
        std::deque<StepLine>& readings = content_.section().readings;
        if (isAwaited && !readings.empty() &&
            (bar.pace < 200 * kMillisecond || !readings.back().step()))
            readings.back().rawStep = follow_.lastCount.value_or(StepLine::kUnknown);
    }
}

LogLevel RecordReader::takeMessage(Record& record) {
    content_.section().tally.bytes += record.text.size();
    found_.scan(book_, record.body);
    const bool isPlain = isData(record.body) && record.level < LogLevel::Error;
    if (!isPlain) {
        if (!found_.hasOnlyStepHint()) takeFacts(record);
        const std::size_t events = content_.section().events.size();
        if (takeBlock(record) || takeEvent(record)) {
            if (record.time && record.level) content_.section().summary.times.include(*record.time);
            const bool failed = content_.section().events.size() > events &&
                                mayBeCause(content_.section().events.back().event.kind);
            if (failed || found_.has(Role::TracebackStart)) return LogLevel::Error;
            return std::max(
                record.level.value_or(LogLevel::Info),
                found_.has(Role::LooksLikeWarning) ? LogLevel::Warning : LogLevel::Info);
        }
    }
    const bool isTrainersLoss = standsAt(record.body, 0, "{'") && contains(record.body, "'loss'");
    if (isTrainersLoss) content_.section().progress.noteLoss();
    std::optional<ParsedStep> step = stepIn(record);
    // An epoch that happens to be whole is no count.
    if (step && isTrainersLoss && content_.tables.forms[step->line.form].countsEpochs) {
        step->line.rawStep = StepLine::kUnknown;
        step->line.form = content_.tables.idOf({.words = "|", .hasLoss = true});
    }
    const bool isTraining =
        step && step->line.step() && !content_.tables.forms[step->line.form].isAside;
    const bool isStep = step && takeStep(record, *step);
    follow_.awaitsBar = follow_.awaitsBar && (isTrainersLoss || record.body.empty());
    if (const auto saving = found_.first(Role::Saving))
        noteInterlude(record, true, saving->number("step"));
    else if (found_.has(Role::Evaluating) && !isTraining)
        noteInterlude(record, false);
    return takeOther(record, isStep || isPlain);
}

std::optional<ParsedStep> RecordReader::stepIn(const Record& record) {
    const bool followsStep = std::exchange(follow_.followsStep, false);
    if (const auto field =
            followsStep || record.body.starts_with('|') ? loneFieldIn(record.body) : std::nullopt) {
        follow_.followsStep = followsStep;
        ParsedStep reading{{.form = content_.tables.idOf({.words = "lone field"})}};
        readFields(*field, reading.line, content_.tables);
        return reading;
    }
    Record named = record;
    const std::optional<std::string> row = heads_.named(record.body);
    if (row) named.body = *row;
    if (!row && !found_.has(Role::MayBeStep)) return std::nullopt;
    std::optional<ParsedStep> step = parseStepLine(named, content_.tables, content_.clock);
    if (!step) heads_.take(record.body);
    follow_.followsStep = step && step->line.step() && step->line.metricCount == 0;
    return step;
}

/// A bar of epochs or of an evaluation is not the training, where other lines count far further.
void RecordReader::dropBarsBesideSteps() {
    Section& section = content_.section();
    std::int64_t highest = 0;
    for (const StepLine& line : section.steps) {
        if (content_.tables.forms[line.form].origin != StepForm::Origin::Bar ||
            line.tellsOfTraining != 0)
            return;
        highest = std::max(highest, line.rawStep);
    }
    if (section.progress.lastStep().value_or(0) / 2 > highest) section.steps.clear();
}

LogLevel RecordReader::takeOther(Record& record, bool isStep) {
    // What `date` prints is all stamp.
    if (record.body.empty() && record.time && !record.level &&
        follow_.restarts.opensAgain(content_, record, false))
        restartAt(record);
    if (record.body.empty()) return LogLevel::Info;
    const bool isError = record.level == LogLevel::Error ||
                         (!isStep && !record.level &&
                          (found_.has(Role::LooksLikeError) || found_.has(Role::LooksFatal)));
    const bool isWarning =
        record.level == LogLevel::Warning || (!isStep && found_.has(Role::LooksLikeWarning));
    if (isError || isWarning) follow_.tracebacks.noteLogged(record);
    if (!isStep && follow_.restarts.opensAgain(content_, record, found_.has(Role::Start))) {
        restartAt(record);
        follow_.restarts.opensAgain(content_, record, found_.has(Role::Start));
        takeFacts(record);
    }
    if (!found_.has(Role::Aftermath)) {
        if (isError) follow_.errors.addUnknown(content_, record, found_);
        if (!isError && !isWarning) ++content_.section().tally.ordinaryLines;
        if (!isStep && (isOfOneRank_ || content_.sources[record.source].isOneProcess()))
            follow_.rareLines.take(content_, record, isError || isWarning);
        noteOutput(record);
    }
    if (isError) return LogLevel::Error;
    return isWarning ? LogLevel::Warning : LogLevel::Info;
}

void RecordReader::noteOutput(const Record& record) {
    LogSection& summary = content_.section().summary;
    if (record.time && record.level) summary.times.include(*record.time);
    if (follow_.isStopped) return;
    if (record.time) {
        summary.stamped.include(*record.time);
        if (follow_.lastStamp)
            summary.longestPause = std::max(
                summary.longestPause, *record.time - content_.clock.caughtUp(*follow_.lastStamp));
        follow_.lastStamp = record.time;
        follow_.linesSinceStamp = 0;
    }
    summary.lastOutput =
        ++follow_.linesSinceStamp <= kMostLinesAfterStamp ? follow_.lastStamp : std::nullopt;
}

bool RecordReader::takeStep(Record& record, ParsedStep step) {
    // A rank that a line names in passing tells who its labels stand for.
    if (step.rank && !content_.sources[record.source].rank) {
        Source source = content_.sources[record.source];
        source.rank = step.rank;
        record.source = content_.idOf(source);
    }
    StepLine& line = step.line;
    const StepForm& form = content_.tables.forms[line.form];
    const bool counts = line.step() || form.isUnnumbered;
    line.number = record.number;
    line.place = record.place;
    line.source = record.source;
    if (line.time() && !record.time) record.time = line.time();
    if (counts) {
        const std::int64_t stated = line.rawStep;
        const Count statedCount = step.count;
        Progress::Move move = content_.section().progress.number(step, form);
        if (follow_.restarts.isRestart(content_, line, move) ||
            follow_.restarts.trainsAgain(content_, line, stated, statedCount)) {
            restartAt(record);
            std::tie(line.source, line.rawStep) = std::pair(record.source, stated);
            step.count = statedCount;
            move = content_.section().progress.number(step, form);
            follow_.restarts.isRestart(content_, line, move);
            follow_.restarts.trainsAgain(content_, line, stated, statedCount);
        }
        if (move != Progress::Move::None) content_.section().progress.take(step, form, stated);
        if (move == Progress::Move::Forward ||
            (move == Progress::Move::First && !form.isSetUp && (form.hasLoss || line.duration()))) {
            ++content_.section().tally.rises;
            content_.section().lastRiseTime = record.time;
        }
        follow_.rareLines.noteStepOf(record.source);
        if (!form.isAside && !form.isSetUp && !form.countsEpochs) {
            follow_.lastCount = line.rawStep;
            follow_.hasSteppedSinceInterlude = true;
        }
    }
    if (!form.isSetUp && (counts || !form.phase.empty()) && (line.duration() || line.time()))
        content_.section().steps.push_back(line);
    else if (!form.isSetUp && line.metricCount > 0)
        takeReading(record, line);
    return counts && !form.isSetUp;
}

void RecordReader::takeReading(const Record& record, StepLine line) {
    follow_.awaitsBar = !line.step() && record.body.starts_with("{'");
    if (follow_.awaitsBar) line.rawStep = follow_.lastCount.value_or(StepLine::kUnknown);
    content_.section().readings.push_back(line);
}

void RecordReader::noteInterlude(const Record& record, bool isSaving,
                                 std::optional<std::int64_t> step) {
    if (!follow_.lastCount) return;
    std::vector<Interlude>& all = content_.section().interludes;
    if (std::exchange(follow_.hasSteppedSinceInterlude, false) || all.back().isSaving != isSaving)
        all.push_back({isSaving, record.number, {}, follow_.lastCount});
    if (record.time) all.back().times.include(*record.time);
    if (step && *step <= kMostSteps) all.back().step = step;
}

void RecordReader::restartAt(Record& record) {
    const Source source = content_.sources[record.source];
    if (content_.sections.size() == kMostStarts)
        throw ReadError("the job starts over 10,000 times in it");
    const bool beginsLaunch = follow_.restarts.beginsLaunch(content_, record.time);
    finish();
    content_.beginSection();
    content_.section().summary = {.firstLine = record.number, .beginsLaunch = beginsLaunch};
    follow_ = {};
    record.source = content_.idOf(source);
}

void RecordReader::takeFacts(const Record& record) {
    Section& section = content_.section();
    section.hasLauncher = section.hasLauncher || found_.has(Role::Launcher) ||
                          contains(record.text.substr(0, 120), "distributed/run.py");
    section.summary.isServer = section.summary.isServer || found_.has(Role::Server);
    if (found_.has(Role::Recovered)) section.tally.rises += 2;
    if (const auto member = found_.first(Role::Member))
        Launchers::takeMember(content_, record, *member);
    if (const auto address = found_.first(Role::Address)) {
        Source source = content_.sources[record.source];
        source.address = validUtf8((*address)["address"]);
        content_.idOf(source);
    }
    for (const Match& plan : found_.all(Role::Plan)) {
        std::string steps(plan["steps"]);
        std::erase(steps, ',');
        section.progress.plan(parseNumber<std::uint32_t>(steps),
                              parseNumber<std::uint32_t>(plan["epochs"]));
    }
}

bool RecordReader::takeBlock(Record& record) {
    const bool startsTraceback = found_.has(Role::TracebackStart);
    if (startsTraceback && follow_.restarts.raisesAgain(content_, record.source)) {
        restartAt(record);
        follow_.restarts.raisesAgain(content_, record.source);
    }
    if (follow_.dumps.take(content_, record, found_) ||
        follow_.tracebacks.take(
            content_, record, found_,
            startsTraceback ? follow_.launchers.summarised(record.source) : std::nullopt))
        return true;
    if (const auto field = found_.first(Role::SummaryField)) {
        follow_.restarts.noteSummary(content_.timeIn((*field)["time"]));
        follow_.launchers.takeSummaryField(content_, record, *field);
        return true;
    }
    if (found_.has(Role::CallStackStart)) {
        if (const auto timeout = follow_.collectives.lastTimeoutOf(record.source))
            follow_.dumps.expectUnlabelledFor(content_, *timeout);
        return true;
    }
    return follow_.ras.take(content_, record, found_);
}

bool RecordReader::takeEvent(Record& record) {
    std::optional<Tracebacks::Raised> raised = follow_.tracebacks.end(content_, record);
    if (raised && raised->text.size() < record.body.size()) found_.scan(book_, raised->text);
    const std::optional<Match> rule = found_.first(Role::Event);
    if (!raised && found_.has(Role::MayBeStep) && follow_.errors.expectsMore(record.source)) {
        const auto step = parseStepLine(record, content_.tables, content_.clock);
        if (step && step->line.step() && !content_.tables.forms[step->line.form].isSetUp)
            follow_.errors.endMessage(record.source);
    }
    if (!raised && follow_.errors.expectsMore(record.source) &&
        follow_.restarts.isLikeFirstLines(record))
        follow_.errors.endMessage(record.source);
    if (!raised && follow_.errors.takeFurtherLine(content_, record, found_, rule)) return true;
    if (!rule && !raised && !found_.has(Role::Thrown) && !found_.has(Role::Dying))
        return follow_.collectives.take(content_, record, found_);
    if (raised) follow_.tracebacks.remember(content_, record.source, {}, false);
    if (rule && rule->rule().isIgnored) return true;
    // An exception's own text may hold any time at all.
    if (rule && !(*rule)["time"].empty())
        record.time = content_.timeIn((*rule)["time"]);
    else if (rule && !record.time && !raised && !found_.has(Role::Thrown))
        record.time = content_.timeIn(record.body.substr(
            0, rule->rule().kind == EventKind::Finished ? SIZE_MAX : rule->start()));
    if (rule && follow_.restarts.isRestart(content_, record, *rule) && !raised) {
        restartAt(record);
        follow_.restarts.isRestart(content_, record, *rule);
    }
    if (rule &&
        (rule->rule().kind == EventKind::Stopped || rule->rule().kind == EventKind::TimeLimit ||
         rule->rule().kind == EventKind::Teardown))
        follow_.isStopped = true;
    if (rule && rule->rule().isAboutOthers)
        follow_.launchers.report(content_, record, *rule);
    else
        addEvent(record, rule, raised);
    // "Done" may also be a step's line, and is ordinary output like any other.
    return !rule || rule->rule().kind != EventKind::Closing;
}

void RecordReader::addEvent(const Record& record, const std::optional<Match>& rule,
                            const std::optional<Tracebacks::Raised>& raised) {
    const auto added = static_cast<EventId>(content_.section().events.size());
    const EventId id = raised ? Errors::addRaised(content_, record, *raised, rule)
                              : content_.addEvent(EventKind::Exception, record, record.source);
    PendingEvent& pending = content_[added];
    const bool isThrown = found_.has(Role::Thrown) || found_.has(Role::Dying);
    if (!raised) {
        if (rule) content_.apply(rule->rule(), pending);
        pending.ends = rule ? rule->rule().ends : Ends::Sometimes;
        pending.wasLogged = !isThrown || record.level.has_value();
        if (isThrown && (rule || content_.sources[record.source].rank))
            pending.ends = std::min(pending.ends, Ends::Usually);
        if (found_.has(Role::Dying)) pending.ends = Ends::Always;
        // A program that warns of an error has caught it.
        if (record.level == LogLevel::Warning && pending.ends == Ends::Usually &&
            mayBeCause(pending.event.kind))
            pending.ends = Ends::Sometimes;
    }
    pending.event.isFolded = found_.has(Role::Folded);
    if (rule) {
        pending.event.peer = validUtf8((*rule)["peer"]);
        if (pending.event.kind == EventKind::Exit || pending.event.kind == EventKind::FatalSignal)
            pending.event.code = exitCodeOf(*rule);
    }
    if (rule && !pending.isDropped &&
        !follow_.collectives.describe(content_, added, record, *rule, found_)) {
        // Python repeats the watchdog's words, and adds where it was.
        const auto first = pending.event.kind == EventKind::Timeout
                               ? follow_.collectives.lastTimeoutOf(record.source)
                               : std::nullopt;
        if (first && content_[*first].event.stack == kNone)
            content_[*first].event.stack = pending.event.stack;
        if (first) content_[*first].ends = std::min(content_[*first].ends, pending.ends);
        return content_.section().events.pop_back();
    }
    if (pending.event.kind == EventKind::FatalSignal)
        follow_.dumps.expectFor(content_, record.source, added);
    if (raised) {
        follow_.tracebacks.remember(content_, record.source, id, found_.has(Role::Wrapper));
        if (!raised->isHarmless && !raised->wasLogged && raised->ends != Ends::Sometimes)
            follow_.restarts.noteTraceback();
    }
    if (raised || isThrown) follow_.errors.expectMore(record, id);
}

void RecordReader::finish() {
    follow_.dumps.finish(content_);
    follow_.ras.finish(content_);
    follow_.tracebacks.finish(content_);
    follow_.rareLines.finish(content_);
    dropBarsBesideSteps();
    settleEndings(content_);
    Section& section = content_.section();
    std::erase_if(section.events, [](const PendingEvent& each) { return each.isDropped; });
    section.summary.lastStep = section.progress.lastStep();
    section.summary.plannedSteps = section.progress.plannedSteps();
    adoptGroupRanks(content_);
}

}  // namespace ranklane::logs
