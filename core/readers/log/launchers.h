#pragma once

#include "core/readers/log/log_content.h"
#include "core/readers/log/recognition.h"

namespace ranklane::logs {

/// Reads what launchers, schedulers and the kernel say of other processes, through an episode.
class Launchers {
public:
    explicit Launchers(LogContent& content) : content_(content) {}

    /// Mentions each process that a Report names.
    void report(const Line& line, const Match& match, std::optional<Nanos> time);
    void takeSummaryField(const Line& line, const Match& field);
    /// The process that the speaker's summary is at.
    std::optional<SpeakerId> summarised(SpeakerId speaker) const;

private:
    struct Summary {
        Speaker subject;
        std::optional<Nanos> time;
        std::optional<SpeakerId> last;
    };
    using Launcher = std::pair<SpeakerId, std::string>;

    void numberSiblings(SpeakerId speaker, const Speaker& failed);

    LogContent& content_;
    std::map<SpeakerId, Summary> summaries_;
    /// What each launcher has said of its children, by pid.
    std::map<Launcher, std::map<std::int64_t, std::vector<Mention*>>> children_;
    std::map<std::pair<SpeakerId, std::int64_t>, Launcher> launcherOf_;
    std::size_t named_ = 0;
};

}  // namespace ranklane::logs
