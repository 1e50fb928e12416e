#pragma once

#include <set>

#include "core/readers/log/log_content.h"
#include "core/readers/log/recognition.h"

namespace ranklane::logs {

/// Reads what an episode says of collectives: timeouts, fingerprints, stalls and counts of calls.
class CollectiveLines {
public:
    explicit CollectiveLines(LogContent& content) : content_(content) {}

    /// Adds what the wording says of a call. False where the line only repeats an earlier one.
    bool describe(Mention& mention, const Line& line, const Match& event, const Recognition& found);
    /// For lines that are no event. False for one of none.
    bool take(const Line& line, const Recognition& found);
    Mention* lastTimeoutOf(SpeakerId speaker) const;
    void finish() { closeCounts(); }

private:
    /// One operation's counts in one communicator, as ncclras lists them.
    struct Counts {
        Op op = Op::Other;
        bool areMissing = false;
        std::map<std::int64_t, int> ranksAt;
        std::int64_t current = kNoSeq;
        std::vector<Mention*> listed;
    };

    void addOtherFingerprint(const Mention& own, const Line& line, const Match& event);
    void takeCount(const Line& line, const Match& entry);
    void closeCounts();

    LogContent& content_;
    /// By speaker, rank in the group, and sequence number.
    std::map<std::tuple<SpeakerId, std::optional<int>, std::int64_t>, Mention*> timeouts_;
    std::map<SpeakerId, Mention*> lastTimeouts_;
    std::map<SpeakerId, Mention*> joined_;
    std::set<SpeakerId> warned_;
    std::optional<std::uint32_t> stallPlace_;  ///< Of the last line of a list of stalled ranks.
    std::optional<Counts> counts_;
};

}  // namespace ranklane::logs
