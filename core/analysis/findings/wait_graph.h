#pragma once

#include <map>

#include "core/analysis/findings/attempt_view.h"

namespace ranklane {

/// A collective at which some rank is blocked, and where its other members are. All are ranks.
struct Blockage {
    CollectiveId collective = 0;
    std::vector<int> inside;   ///< Blocked at it.
    std::vector<int> awaited;  ///< Neither blocked at it nor done with it.
    std::vector<int> finished;
    std::vector<int> lost;  ///< Have no usable dump.
    bool timedOut = false;
};

/// Who waits for whom, from the latest dumps of ranks whose number is known. A rank is blocked at
/// its oldest unfinished entry, or at all of a batch of sends and receives.
struct WaitGraph {
    std::vector<Blockage> blockages;  ///< By first arrival.
    /// Indices into `blockages`, by rank.
    std::map<int, std::vector<std::size_t>> blockedAt;
    std::map<int, std::vector<std::size_t>> awaitedBy;
    std::size_t dumpCount = 0;
    std::vector<int> lostRanks;

    bool waitsForAnyone(int rank) const;
    /// The blockages that wait on `ranks`, directly or through others, nearest first.
    std::vector<std::size_t> behind(const std::vector<int>& ranks) const;
};

WaitGraph buildWaitGraph(const AttemptView& view);

}  // namespace ranklane
