#pragma once

#include "core/analysis/matching.h"

/// What the ways of matching share. Only matchCollectives uses this.
namespace ranklane::matching {

/// A call with its job-wide group, and the sequence number that it has or was given.
struct Tagged {
    CallRef ref;
    std::uint32_t group = kNone;
    std::int64_t seq = kNoSeq;
};

/// A rank's calls in time order.
struct RankCalls {
    std::vector<Tagged> profiled;
    std::vector<Tagged> recorded;
};

class Draft {
public:
    explicit Draft(const Job& whole);

    CollectiveId open(std::uint32_t group, std::int64_t seq, MatchedBy how);
    void join(CallRef call, CollectiveId collective) {
        result.ofCall[call.trace][call.call] = collective;
    }
    bool isMatched(CallRef call) const { return result.idOf(call) != kNone; }
    /// A new group that no file names.
    std::uint32_t addUnnamedGroup();

    const Job& job;
    Matching result;
    std::vector<RankCalls> calls;  ///< By RankSlot.

private:
    void resolveGroups();
};

void pairSendsWithReceives(Draft& draft);
void matchByOrder(Draft& draft);

}  // namespace ranklane::matching
