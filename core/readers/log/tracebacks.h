#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/log/log_content.h"
#include "core/readers/log/recognition.h"

namespace ranklane::logs {

/// Follows each speaker's Python tracebacks through an episode, however they interleave.
class Tracebacks {
public:
    /// The exception that a line ends a traceback with.
    struct Raised {
        SpeakerId speaker = 0;
        std::size_t margin = 0;  ///< Where its text starts in the line.
        std::uint32_t stack = kNone;
        bool isFatal = false;
        bool isCertain = false;
        Mention* cause = nullptr;    ///< The exception that this one only follows from.
        Mention* wrapper = nullptr;  ///< The one that only passes this one on.
    };

    Tracebacks(LogContent& content, TraceBuilder& builder) : content_(content), builder_(builder) {}

    /// `summarised` is the process that a launcher's summary is at. False for a line of no
    /// traceback, or its last.
    bool take(const Line& line, const Recognition& found, std::optional<SpeakerId> summarised);
    std::optional<Raised> end(const Line& line);
    /// Tells what became of the last `end`; null for nothing.
    void remember(SpeakerId speaker, Mention* mention);

private:
    struct State {
        int open = 0;  ///< Over one where processes with no label print at once.
        SpeakerId subject = 0;
        std::size_t margin = 0;
        Stack outermostFirst;
        bool isHarmless = false;
        bool isChained = false;
        bool isOriginal = false;
        bool isSummary = false;
        std::optional<SpeakerId> nextSubject;
        Mention* last = nullptr;
        std::vector<Mention*> interleaved;
    };

    LogContent& content_;
    TraceBuilder& builder_;
    std::map<SpeakerId, State> states_;
};

/// A frame from a wording's `function`, `file` and `line`.
StackFrame frameOf(const Match& match);
inline constexpr std::size_t kMostFrames = 1000;

}  // namespace ranklane::logs
