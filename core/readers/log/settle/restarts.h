#pragma once

#include "core/readers/log/log_content.h"

namespace ranklane::logs {

/// Tells where a log goes on with another start of the job. A launcher says nothing of it, so it
/// goes by what one start cannot do. Each question also records the line. One serves one section.
class Restarts {
public:
    bool isRestart(const LogContent& content, const StepLine& step, Progress::Move move);
    bool isRestart(const LogContent& content, const Record& record, const Match& event);
    /// Whether a training begins anew, though nothing has ended the one before. `stated` and
    /// `count` are as its line gives them.
    bool trainsAgain(const LogContent& content, const StepLine& step, std::int64_t stated,
                     const Count& count);
    /// At a traceback's start.
    bool raisesAgain(const LogContent& content, SourceId source);
    /// For a line that is no event. `isOpening` says that a launcher prints it as it starts.
    bool opensAgain(const LogContent& content, const Record& record, bool isOpening);
    /// Whether it is like one of the lines that this start began with.
    bool isLikeFirstLines(const Record& record) const;
    /// A launcher that sums up has given up.
    void noteSummary(std::optional<Nanos> time);
    void noteTraceback() { hasRaised_ = hasFailed_ = true; }

    /// Whether a start at `time` is a person's or a scheduler's, and not the launcher's or a
    /// script's answer to the failure.
    bool beginsLaunch(const LogContent& content, std::optional<Nanos> time) const;

private:
    bool joinsAgain(const Source& source, const Match& event);
    void noteEnd(const Match& event, std::optional<Nanos> time);

    bool hasEnded_ = false;
    bool hasGivenUp_ = false;
    bool wasStopped_ = false;
    bool hasFinished_ = false;
    bool hasRaised_ = false;  ///< Since the last step.
    bool hasSteps_ = false;
    bool hasFailed_ = false;
    bool trainsAgain_ = false;
    bool hasOpenedAgain_ = false;  ///< A logger has repeated the first line since the last step.
    /// Of a source's lines of one form. A place is an epoch and a step.
    struct Course {
        std::pair<std::int64_t, std::int64_t> first, last;
        std::optional<Nanos> lastTime;
        std::int64_t rises = 0;
    };
    std::unordered_map<std::uint64_t, Course> courses_;          ///< By source and form.
    std::unordered_map<std::uint64_t, std::int64_t> lastSteps_;  ///< Likewise.
    std::optional<Nanos> endedAt_;
    std::map<int, Nanos> timedOutAt_;
    std::map<std::pair<SourceId, std::string>, Nanos> failedAt_;
    std::set<SourceId> raised_;
    std::set<SourceId> raisedBeforeEnd_;
    std::set<SourceId> opened_;
    /// The shapes of the section's first lines, and how often each has come.
    std::map<std::size_t, int> firstLines_;
    int linesSeen_ = 0;
    using Process = std::pair<std::string, std::optional<std::int64_t>>;
    std::set<Process> processes_;
    /// By rank and size: the process, and its GPU.
    std::map<std::pair<std::string, std::string>, std::pair<Process, std::string>> joined_;
};

}  // namespace ranklane::logs
