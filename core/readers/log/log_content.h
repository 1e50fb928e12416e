#pragma once

#include <deque>
#include <map>

#include "core/model/log_event.h"
#include "core/readers/log/prefixes.h"
#include "core/readers/log/steps/step_line.h"

/// What a scan of a log collects, before it is known who is who.
namespace ranklane::logs {

using SpeakerId = std::uint32_t;

/// One line, or one of several messages that are glued together in it.
struct Line {
    std::string_view body;
    std::string_view stamp;  ///< See Prefixed.
    SpeakerId speaker = 0;
    std::uint32_t number = 1;
    std::uint32_t place = 0;  ///< Counts all that the pages hold.
};

/// An event, with neither lane nor place on the timeline yet.
struct Mention {
    LogEvent event;
    SpeakerId speaker = 0;
    std::uint32_t place = 0;
    std::optional<Nanos> ranFor;  ///< Of a timeout.
    /// Of the group that a process joined, or whose calls were counted.
    std::optional<int> groupSize;
    /// Only a process that is dying prints it, so steps after it are late or of others.
    bool isCertain = false;
};

/// What a log holds of one start of the job.
struct Episode {
    SpeakerId firstSpeaker = 0;
    std::deque<StepLine> steps;
    std::deque<Mention> mentions;
    bool hasLauncher = false;
};

class LogContent {
public:
    /// Equal speakers of one episode share an id.
    SpeakerId idOf(const Speaker& speaker);
    Episode& episode() { return episodes.back(); }
    void beginEpisode();
    /// From the line's prefixes, or else from the first `length` bytes of its body.
    std::optional<Nanos> timeOf(const Line& line, std::size_t length);
    /// The reference stays valid.
    Mention& mention(EventKind kind, const Line& line, SpeakerId speaker);

    std::deque<Speaker> speakers;
    std::deque<Episode> episodes = std::deque<Episode>(1);
    StepTables tables;
    LogClock clock;

private:
    std::map<Speaker, SpeakerId> ids_;
    std::optional<SpeakerId> latest_;
};

}  // namespace ranklane::logs
