#include "core/readers/log/settle/restarts.h"

#include "core/text/line_shape.h"

namespace ranklane::logs {
namespace {

/// A step that was under way at a failure may still end and be printed.
constexpr Nanos kLatestLastStep = kMinute;
/// A launcher that gives up sums up at once.
constexpr Nanos kLatestSummary = 2 * kSecond;
/// A script starts its next command sooner than this, and a person mostly later.
constexpr Nanos kLatestScriptedStart = 2 * kMinute;
/// A job that is stopped has cleaned up by then, and all hosts have timed out after a failure.
constexpr Nanos kLongestCleanUp = 10 * kMinute;
constexpr Nanos kLongestTimeout = 15 * kHour;
constexpr int kOpeningLines = 4;

bool isLater(const LogContent& content, std::optional<Nanos> time, std::optional<Nanos> than,
             Nanos by) {
    return time && than && *time - by > content.clock.caughtUp(*than);
}

std::uint64_t sourceAndFormOf(const StepLine& step) {
    return std::uint64_t{step.form} << 32U | step.source;
}

}  // namespace

bool Restarts::isRestart(const LogContent& content, const StepLine& step, Progress::Move move) {
    const StepForm& form = content.tables.forms[step.form];
    if (!step.step() || form.isAside || form.isSetUp) return false;
    const auto [last, isFirst] = lastSteps_.try_emplace(sourceAndFormOf(step), step.rawStep);
    const bool wentBack = step.rawStep < std::exchange(last->second, step.rawStep);
    const bool isLateOutput =
        step.time() && endedAt_ && !isLater(content, step.time(), endedAt_, 0);
    const bool followsFailure =
        hasRaised_ && !content.sources[step.source].isOneProcess() && move == Progress::Move::Back;
    if (move == Progress::Move::Forward) hasRaised_ = false;
    hasSteps_ = true;
    if (isLateOutput) return false;
    return (hasEnded_ && (isLater(content, step.time(), endedAt_, kLatestLastStep) || wentBack)) ||
           (hasGivenUp_ && move == Progress::Move::First && opened_.size() <= 1 &&
            !content.sources[step.source].task) ||
           (wentBack && followsFailure && step.rawStep <= 1);
}

bool Restarts::trainsAgain(const LogContent& content, const StepLine& step, std::int64_t stated,
                           const Count& count) {
    constexpr std::int64_t kFewestRises = 5;
    const StepForm& form = content.tables.forms[step.form];
    if (form.isAside || form.isSetUp || form.isUnnumbered || count.epoch.value_or(0) < 0)
        return false;
    const std::pair place(count.epoch.value_or(0), stated);
    Course& own = courses_.try_emplace(sourceAndFormOf(step), Course{place, place}).first->second;
    const Course before = own;
    own = {own.first, place, step.time(), own.rises + (place > own.last ? 1 : 0)};
    // With no epoch to go by, a count may start over in each one.
    const bool isAnew = std::exchange(hasOpenedAgain_, false) || place.first < before.last.first;
    // Ranks whose output was held back print all their steps one after the other, and after an
    // error.
    const bool isLaterOutput = step.time() ? isLater(content, step.time(), before.lastTime, 0)
                                           : !hasFailed_ && !content.section().hasLauncher;
    trainsAgain_ = place <= own.first && place < before.last && before.rises >= kFewestRises &&
                   isAnew && isLaterOutput && !hasEnded_;
    return trainsAgain_;
}

bool Restarts::joinsAgain(const Source& source, const Match& event) {
    const Process process{source.host, source.pid};
    const std::string gpu = source.host + " " + std::string(event["bus"]);
    const auto [before, isFirst] = joined_.try_emplace(
        {std::string(event["group_rank"]), std::string(event["size"])}, process, gpu);
    // Groups of one size repeat their ranks, but on other GPUs.
    return processes_.insert(process).second && !isFirst &&
           (hasEnded_ || before->second.second == gpu);
}

void Restarts::noteEnd(const Match& event, std::optional<Nanos> time) {
    using enum EventKind;
    const rules::Rule& rule = event.rule();
    // A job script may run, and fail, other things before the training.
    const bool endsTraining = rule.kind == Exit && (rule.ends == Ends::Always || hasSteps_);
    const bool stops = rule.kind == Stopped || rule.kind == TimeLimit;
    if (endsTraining || stops || !event["ran"].empty()) {
        hasEnded_ = true;
        endedAt_ = std::max(endedAt_, time);
    }
    if (endsTraining) raisedBeforeEnd_.merge(raised_);
    // torchrun names a pid, and may start the ranks again.
    hasGivenUp_ = hasGivenUp_ || (endsTraining && event["pid"].empty() && event["tasks"].empty());
    wasStopped_ = wasStopped_ || stops;
    hasFinished_ = hasFinished_ || rule.kind == Finished;
    hasRaised_ = hasRaised_ || rule.kind == Exit || rule.kind == BadCommand;
}

bool Restarts::isRestart(const LogContent& content, const Record& record, const Match& event) {
    using enum EventKind;
    const Source& source = content.sources[record.source];
    const EventKind kind = event.rule().kind;
    const std::optional<Nanos> time = record.time;
    if (kind == Joined) return joinsAgain(source, event);
    if (isFailure(kind)) std::tie(linesSeen_, hasFailed_) = std::pair(kOpeningLines, true);
    if (const auto ran = event.number("ran"); kind == Timeout && source.rank && time && ran) {
        const auto [before, isFirst] = timedOutAt_.try_emplace(*source.rank, *time);
        const Nanos waited = std::min<std::int64_t>(*ran, 1'000'000'000) * kMillisecond;
        if (isLater(content, time, before->second, waited + kLatestLastStep)) return true;
    }
    if (const std::string launcher(record.loggerPid);
        (kind == Exit || kind == Terminated) && !launcher.empty() && time) {
        const auto failed = failedAt_.find({record.source, launcher});
        if (failed != failedAt_.end() && isLater(content, time, failed->second, kLatestSummary))
            return true;
        if (kind == Exit) failedAt_[{record.source, launcher}] = *time;
    }
    noteEnd(event, time);
    return false;
}

bool Restarts::raisesAgain(const LogContent& content, SourceId source) {
    if (!content.sources[source].rank) return false;
    raised_.insert(source);
    return raisedBeforeEnd_.contains(source);
}

bool Restarts::opensAgain(const LogContent& content, const Record& record, bool isOpening) {
    const bool isOver = hasGivenUp_ || wasStopped_ || hasRaised_;
    // Another host's launcher may be late to start.
    if (isOpening && (isOver || hasEnded_ || hasFinished_) &&
        (opened_.empty() || opened_.contains(record.source)))
        return true;
    if (isOpening) opened_.insert(record.source);
    if ((record.level == LogLevel::Info || (wasStopped_ && !record.level)) && hasEnded_ &&
        isLater(content, record.time, endedAt_, wasStopped_ ? kLongestCleanUp : kLongestTimeout))
        return true;
    // A program that is run again prints its first lines again. So does each of several ranks.
    constexpr std::size_t kShortestOpening = 12;
    if (record.body.size() < kShortestOpening) return false;
    const std::size_t shape = shapeOfLine(record.body) + record.source;
    if (++linesSeen_ <= kOpeningLines && !isOver && !hasSteps_) firstLines_.try_emplace(shape);
    const auto first = firstLines_.find(shape);
    hasOpenedAgain_ = hasOpenedAgain_ ||
                      (first != firstLines_.end() && hasSteps_ && record.level == LogLevel::Info);
    return first != firstLines_.end() && (first->second++ == 1 || hasGivenUp_) &&
           first->second > 1 && isOver &&
           (!content.section().hasLauncher || hasGivenUp_ || wasStopped_) && opened_.size() <= 1;
}

bool Restarts::isLikeFirstLines(const Record& record) const {
    return firstLines_.contains(shapeOfLine(record.body) + record.source);
}

void Restarts::noteSummary(std::optional<Nanos> time) {
    failedAt_.clear();
    hasEnded_ = hasGivenUp_ = true;
    endedAt_ = std::max(endedAt_, time);
}

bool Restarts::beginsLaunch(const LogContent& content, std::optional<Nanos> time) const {
    if (wasStopped_ || trainsAgain_ || isLater(content, time, endedAt_, kLongestTimeout))
        return true;
    if (hasEnded_ && !hasGivenUp_) return false;
    if (!hasGivenUp_) return hasFinished_ || hasRaised_;
    return !time || !endedAt_ || isLater(content, time, endedAt_, kLatestScriptedStart);
}

}  // namespace ranklane::logs
