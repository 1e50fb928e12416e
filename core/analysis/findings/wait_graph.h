#pragma once

#include "core/analysis/findings/dump_progress.h"

namespace ranklane {

/// A collective at which some rank is blocked, and where its other members are. All are ranks.
struct Blockage {
    CollectiveId collective = 0;
    std::vector<int> inside;   ///< Blocked at it.
    std::vector<int> awaited;  ///< Neither blocked at it nor done with it.
    std::vector<int> finished;
    std::vector<int> lost;  ///< Have no usable dump.
    bool timedOut = false;
    bool isTransfer = false;
};

/// Who waits for whom. A dump that is earlier than the others counts as lost, and a rank whose GPU
/// has not reached its call is blocked nowhere.
struct WaitGraph {
    std::map<int, DumpProgress> dumps;
    std::vector<Blockage> blockages;  ///< By first arrival.
    /// Indices into `blockages`, by rank.
    std::map<int, std::vector<std::size_t>> blockedAt;
    std::map<int, std::vector<std::size_t>> awaitedBy;
    std::vector<int> lostRanks;
    std::map<int, DumpProgress> earlier;

    /// For a rank with a dump, or for a lost one.
    bool waitsForAnyone(int rank) const;
    /// Those who wait for a lost rank, directly or through others. A transfer of a batch may have
    /// ended unseen, so that goes for both ends of one.
    std::vector<int> heldUpByLost() const;
    /// The blockages that wait on `ranks`, directly or through others, nearest first.
    std::vector<std::size_t> behind(const std::vector<int>& ranks) const;
};

WaitGraph buildWaitGraph(const AttemptView& view);

/// Where the members of any unfinished collective are, whether or not it blocks one.
Blockage describeBlockage(const AttemptView& view, const WaitGraph& graph, CollectiveId id);

}  // namespace ranklane
