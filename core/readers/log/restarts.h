#pragma once

#include <set>

#include "core/readers/log/log_content.h"
#include "core/readers/log/recognition.h"

namespace ranklane::logs {

/// Tells where a log goes on with another start of the job. A launcher says nothing of it, so it
/// goes by what one start cannot do. Each question also records the line. One serves one episode.
class Restarts {
public:
    explicit Restarts(const LogContent& content) : content_(content) {}

    bool isRestart(const StepLine& step);
    bool isRestart(const Line& line, const Match& event, std::optional<Nanos> time);
    /// At a traceback's start.
    bool raisesAgain(SpeakerId speaker);
    /// A launcher that sums up has given up.
    void noteSummary() { failedAt_.clear(); }

private:
    bool joinsAgain(const Speaker& speaker, const Match& event);
    bool isLater(std::optional<Nanos> time, std::optional<Nanos> than, Nanos by) const;

    const LogContent& content_;
    bool hasEnded_ = false;
    std::optional<Nanos> endedAt_;
    std::map<std::pair<SpeakerId, std::uint32_t>, std::int64_t> lastSteps_;
    std::map<int, Nanos> timedOutAt_;
    std::map<std::pair<SpeakerId, std::string>, Nanos> failedAt_;
    std::set<SpeakerId> raised_;
    std::set<SpeakerId> raisedBeforeEnd_;
    using Process = std::pair<std::string, std::optional<std::int64_t>>;
    std::set<Process> processes_;
    /// By rank and size: the process, and its GPU.
    std::map<std::pair<std::string, std::string>, std::pair<Process, std::string>> joined_;
};

}  // namespace ranklane::logs
