#include "core/readers/log/log_scanner.h"

#include "core/base/errors.h"
#include "core/model/log_page.h"
#include "core/readers/log/speakers.h"

namespace ranklane::logs {
namespace {

constexpr std::size_t kPageBytes = std::size_t{64} << 10;
constexpr int kMostGlued = 8;
constexpr std::size_t kMostStarts = 10'000;

}  // namespace

LogScanner::LogScanner(TraceBuilder& builder) : builder_(builder) {
    followers_.emplace(content_, builder_);
}

void LogScanner::take(std::string_view text, bool endsLine) {
    if (text.empty() && !endsLine) return;
    if (place_ == UINT32_MAX - 1) throw ReadError("it has over 4 billion lines");
    const auto [level, speaker] =
        isMoreChatter(text) ? std::pair(LogLevel::Info, chatterer_) : readLine(text);
    appendToPage(page_, {level, speaker, text, endsLine});
    ++place_;
    number_ += endsLine ? 1 : 0;
    if (page_.size() >= kPageBytes) endPage();
}

bool LogScanner::isMoreChatter(std::string_view text) const {
    if (chatterHead_.empty() || !text.starts_with(chatterHead_)) return false;
    const std::string_view body = text.substr(chatterHead_.size() - kChatter.size());
    return isIdleChatter(body) && findGluedRank(body) == std::string_view::npos;
}

std::pair<LogLevel, SpeakerId> LogScanner::readLine(std::string_view text) {
    Speaker speaker;
    Prefixed rest = takePrefixes(text, speaker);
    if (rest.body.starts_with(kChatter)) {
        chatterHead_ = text.substr(0, text.size() - rest.body.size() + kChatter.size());
        chatterer_ = content_.idOf(speaker);
    }
    Line line{.stamp = rest.stamp, .number = number_, .place = place_};
    LogLevel level = LogLevel::Info;
    // A progress bar ends with no line feed, so the next message is glued to it.
    for (int glued = 0; glued < kMostGlued; ++glued) {
        line.speaker = content_.idOf(speaker);
        line.body = rest.body.substr(0, findGluedRank(rest.body));
        if (const auto bar = findBar(line.body)) {
            line.body = line.body.substr(0, bar->end);
            if (const auto step = bars_.stepOf(*bar, line.body, line.speaker, content_.tables))
                addStep(line, *step);
        } else {
            level = std::max(level, readMessage(line));
        }
        const std::string_view next = rest.body.substr(line.body.size());
        if (trimmed(next).empty()) break;
        Speaker own;
        rest = takePrefixes(next, own);
        if (!own.task && own.host.empty()) {
            own = {.localRank = speaker.localRank,
                   .task = speaker.task,
                   .host = speaker.host,
                   .role = speaker.role};
            rest = takePrefixes(next, own);
        }
        speaker = std::move(own);
    }
    return {level, line.speaker};
}

void LogScanner::endPage() {
    if (!page_.empty())
        builder_.trace().pages.push_back({builder_.args().add(page_), firstOfPage_});
    page_.clear();
    content_.tables.pageEnds.push_back(place_);
    firstOfPage_ = number_;
}

LogLevel LogScanner::readMessage(Line& line) {
    if (isIdleChatter(line.body)) return LogLevel::Info;
    const std::string_view whole = std::exchange(line.body, trimmedRight(line.body));
    found_.scan(line.body);
    const std::size_t mentions = content_.episode().mentions.size();
    const bool isKnown = readEvent(line);
    if (!isKnown && found_.has(Role::MayBeTimed)) {
        if (const auto step =
                parseStepLine(line.body, line.stamp, content_.tables, content_.clock)) {
            // A rank that a line names in passing tells who its labels stand for.
            if (Speaker speaker = content_.speakers[line.speaker]; step->rank && !speaker.rank) {
                speaker.rank = step->rank;
                line.speaker = content_.idOf(speaker);
            }
            addStep(line, step->line);
        }
    }
    if (!isKnown && line.body.starts_with("{'") && !content_.episode().steps.empty())
        ProgressBars::addMetrics(line.body, content_.episode().steps.back(), content_.tables);
    line.body = whole;
    const bool failed = content_.episode().mentions.size() > mentions &&
                        mayBeCause(content_.episode().mentions.back().event.kind);
    if (failed || found_.has(Role::LooksLikeError) || found_.has(Role::TracebackStart))
        return LogLevel::Error;
    return found_.has(Role::LooksLikeWarning) ? LogLevel::Warning : LogLevel::Info;
}

void LogScanner::addStep(Line& line, StepLine step) {
    step.speaker = line.speaker;
    if (followers_->restarts.isRestart(step)) {
        restartAt(line);
        step.speaker = line.speaker;
        followers_->restarts.isRestart(step);
    }
    step.number = line.number;
    step.place = line.place;
    content_.episode().steps.push_back(step);
}

void LogScanner::restartAt(Line& line) {
    const Speaker speaker = content_.speakers[line.speaker];
    if (content_.episodes.size() == kMostStarts)
        throw ReadError("the job starts over 10,000 times in it");
    endEpisode();
    content_.beginEpisode();
    chatterHead_.clear();
    followers_.emplace(content_, builder_);
    line.speaker = content_.idOf(speaker);
}

bool LogScanner::readEvent(Line& line) {
    if (found_.has(Role::Launcher)) content_.episode().hasLauncher = true;
    if (found_.has(Role::TracebackStart) && followers_->restarts.raisesAgain(line.speaker))
        restartAt(line);
    Followers& follow = *followers_;
    if (follow.dumps.take(line, found_) ||
        follow.tracebacks.take(line, found_,
                               found_.has(Role::TracebackStart)
                                   ? follow.launchers.summarised(line.speaker)
                                   : std::nullopt))
        return true;
    if (const auto field = found_.first(Role::SummaryField)) {
        follow.restarts.noteSummary();
        follow.launchers.takeSummaryField(line, *field);
        return true;
    }
    if (const auto address = found_.first(Role::Address)) {
        Speaker speaker = content_.speakers[line.speaker];
        speaker.address = validUtf8((*address)["address"]);
        content_.idOf(speaker);
        return true;
    }
    if (Mention* timeout = found_.has(Role::CallStackStart)
                               ? follow.collectives.lastTimeoutOf(line.speaker)
                               : nullptr)
        follow.dumps.expectUnlabelledFor(*timeout);

    auto raised = follow.tracebacks.end(line);
    const auto event = found_.first(found_.has(Role::Report) ? Role::Report : Role::Event);
    if (raised) follow.tracebacks.remember(line.speaker, nullptr);
    if (found_.has(Role::Ignored)) return true;
    if (!event && !raised && !found_.has(Role::Thrown))
        return follow.collectives.take(line, found_);

    // An exception's own text may hold any time at all.
    std::size_t stampEnd = event ? event->start() + (*event)["host"].size() : 0;
    if (raised)
        stampEnd = raised->margin;
    else if (found_.has(Role::Thrown))
        stampEnd = found_.first(Role::Thrown)->start();
    const std::string_view stated = event ? (*event)["time"] : "";
    const auto time = stated.empty() ? content_.timeOf(line, stampEnd)
                                     : content_.timeOf({.body = stated}, SIZE_MAX);
    if (event && !raised && follow.restarts.isRestart(line, *event, time)) {
        restartAt(line);
        followers_->restarts.isRestart(line, *event, time);
    }
    if (event && event->wording().role == Role::Report)
        followers_->launchers.report(line, *event, time);
    else
        addEvent(line, event, time, raised);
    return true;
}

void LogScanner::addEvent(const Line& line, const std::optional<Match>& event,
                          std::optional<Nanos> time,
                          const std::optional<Tracebacks::Raised>& raised) {
    Followers& follow = *followers_;
    if (raised && raised->cause != nullptr) {
        raised->cause->event.isFatal = raised->isFatal;
        raised->cause->isCertain = raised->isCertain;
        // The first is the cause, unless it is a mere detour such as a missing key of a cache.
        if (!event || raised->cause->event.kind != EventKind::Exception)
            return follow.tracebacks.remember(line.speaker, raised->cause);
        if (!mayBeCause(event->wording().kind))
            return follow.tracebacks.remember(line.speaker, raised->cause);
        raised->cause->event.kind = EventKind::Other;
    }
    Line own = line;
    if (raised) own.body.remove_prefix(raised->margin);
    Mention& mention = content_.mention(event ? event->wording().kind : EventKind::Exception, own,
                                        raised ? raised->speaker : line.speaker);
    LogEvent& made = mention.event;
    made.stated = time;
    if (raised) {
        made.stack = raised->stack;
        made.isFatal = raised->isFatal;
        made.waitsForOthers = own.body.starts_with("RuntimeError") &&
                              isInCollective(builder_.trace().stack(made.stack));
        mention.isCertain = raised->isCertain;
        // What a collective throws is the doing of some other rank.
        const bool isOfBackend = containsAny(
            own.body.substr(0, 60), {"DistBackendError", "DistNetworkError", "DistStoreError"});
        if (!event && isOfBackend) made.kind = EventKind::PeerLost;
        if (Mention* wrapper = raised->wrapper) {
            std::tie(made.isFatal, mention.isCertain) =
                std::pair(wrapper->event.isFatal, wrapper->isCertain);
            wrapper->event.kind = EventKind::Other;
        }
    } else {
        const bool endsProcess = containsAny(line.body, {" what(): ", "terminated with exception"});
        mention.isCertain = endsProcess || made.kind == EventKind::FatalSignal;
        made.isFatal = mention.isCertain || (found_.has(Role::Thrown) &&
                                             (event || content_.speakers[line.speaker].rank));
    }
    if (event) made.peer = validUtf8((*event)["peer"]);
    if (event && !follow.collectives.describe(mention, line, *event, found_)) {
        // Python repeats the watchdog's words, and adds where it was.
        Mention* first = made.kind == EventKind::Timeout
                             ? follow.collectives.lastTimeoutOf(line.speaker)
                             : nullptr;
        if (first != nullptr && first->event.stack == kNone) first->event.stack = made.stack;
        return content_.episode().mentions.pop_back();
    }
    if (made.kind == EventKind::FatalSignal) follow.dumps.expectFor(line.speaker, mention);
    if (raised) follow.tracebacks.remember(line.speaker, &mention);
}

void LogScanner::endEpisode() {
    followers_->dumps.finish();
    followers_->collectives.finish();
    adoptGroupRanks(content_);
}

LogContent& LogScanner::finish() {
    endEpisode();
    endPage();
    return content_;
}

}  // namespace ranklane::logs
