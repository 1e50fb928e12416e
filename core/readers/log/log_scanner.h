#pragma once

#include "core/readers/log/collective_lines.h"
#include "core/readers/log/launchers.h"
#include "core/readers/log/restarts.h"
#include "core/readers/log/stack_dumps.h"
#include "core/readers/log/steps/progress_bars.h"

namespace ranklane::logs {

/// Takes a log's lines in order: keeps their text in the trace's pages, and collects what they say.
class LogScanner {
public:
    static constexpr std::size_t kLongestLine = std::size_t{8} << 10;

    explicit LogScanner(TraceBuilder& builder);

    /// `text` holds no control codes. Unless it `endsLine`, the next has the same number.
    void take(std::string_view text, bool endsLine);
    std::uint32_t lineNumber() const { return number_; }
    LogContent& finish();

private:
    /// What follows blocks of lines. Each episode starts with new ones.
    struct Followers {
        Followers(LogContent& content, TraceBuilder& builder)
            : restarts(content),
              tracebacks(content, builder),
              dumps(content, builder),
              launchers(content),
              collectives(content) {}

        Restarts restarts;
        Tracebacks tracebacks;
        StackDumps dumps;
        Launchers launchers;
        CollectiveLines collectives;
    };

    /// Whether it is one more line, with nothing in it, of a process that prints them in bursts.
    bool isMoreChatter(std::string_view text) const;
    std::pair<LogLevel, SpeakerId> readLine(std::string_view text);
    LogLevel readMessage(Line& line);
    bool readEvent(Line& line);
    void addEvent(const Line& line, const std::optional<Match>& event, std::optional<Nanos> time,
                  const std::optional<Tracebacks::Raised>& raised);
    void addStep(Line& line, StepLine step);
    void restartAt(Line& line);
    void endEpisode();
    void endPage();

    TraceBuilder& builder_;
    LogContent content_;
    std::optional<Followers> followers_;
    ProgressBars bars_;
    Recognition found_;
    std::string chatterHead_;
    SpeakerId chatterer_ = 0;
    std::string page_;
    std::uint32_t firstOfPage_ = 1;
    std::uint32_t number_ = 1;
    std::uint32_t place_ = 0;
};

}  // namespace ranklane::logs
