#include "core/readers/log/restarts.h"

namespace ranklane::logs {
namespace {

/// A step that was under way at a failure may still end and be printed.
constexpr Nanos kLatestLastStep = 60 * kSecond;
/// A launcher that gives up sums up at once.
constexpr Nanos kLatestSummary = 2 * kSecond;

}  // namespace

bool Restarts::isLater(std::optional<Nanos> time, std::optional<Nanos> than, Nanos by) const {
    return time && than && *time - by > content_.clock.caughtUp(*than);
}

bool Restarts::isRestart(const StepLine& step) {
    const auto number = step.step();
    if (!number || content_.tables.forms[step.form].isAside) return false;
    const auto [last, isFirst] = lastSteps_.try_emplace({step.speaker, step.form}, *number);
    const bool wentBack = *number < std::exchange(last->second, *number);
    const bool isLateOutput = step.time() && endedAt_ && !isLater(step.time(), endedAt_, 0);
    return hasEnded_ &&
           (isLater(step.time(), endedAt_, kLatestLastStep) || (wentBack && !isLateOutput));
}

bool Restarts::joinsAgain(const Speaker& speaker, const Match& event) {
    const Process process{speaker.host, speaker.pid};
    const std::string gpu = speaker.host + " " + std::string(event["bus"]);
    const auto [before, isFirst] = joined_.try_emplace(
        {std::string(event["group_rank"]), std::string(event["size"])}, process, gpu);
    // Groups of one size repeat their ranks, but on other GPUs.
    return processes_.insert(process).second && !isFirst &&
           (hasEnded_ || before->second.second == gpu);
}

bool Restarts::isRestart(const Line& line, const Match& event, std::optional<Nanos> time) {
    using enum EventKind;
    const Speaker& speaker = content_.speakers[line.speaker];
    const EventKind kind = event.wording().kind;
    if (kind == Joined) return joinsAgain(speaker, event);
    if (const auto ran = event.number("ran"); kind == Timeout && speaker.rank && time && ran) {
        const auto [before, isFirst] = timedOutAt_.try_emplace(*speaker.rank, *time);
        const Nanos waited = std::min<std::int64_t>(*ran, 1'000'000'000) * kMillisecond;
        if (isLater(time, before->second, waited + kLatestLastStep)) return true;
    }
    if (const std::string launcher(event["launcher"]); !launcher.empty() && time) {
        const auto failed = failedAt_.find({line.speaker, launcher});
        if (failed != failedAt_.end() && isLater(time, failed->second, kLatestSummary)) return true;
        if (kind == Exit) failedAt_[{line.speaker, launcher}] = *time;
    }
    // A job script may run, and fail, other things before the training.
    const bool endsTraining = kind == Exit && (!event["local"].empty() || !lastSteps_.empty());
    if (endsTraining || kind == Stopped || kind == TimeLimit || !event["ran"].empty()) {
        hasEnded_ = true;
        endedAt_ = std::max(endedAt_, time);
    }
    if (endsTraining) raisedBeforeEnd_.merge(raised_);
    return false;
}

bool Restarts::raisesAgain(SpeakerId speaker) {
    if (!content_.speakers[speaker].rank) return false;
    raised_.insert(speaker);
    return raisedBeforeEnd_.contains(speaker);
}

}  // namespace ranklane::logs
