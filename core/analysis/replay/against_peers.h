#pragma once

#include "core/analysis/replay/explanation.h"

namespace ranklane {

/// One rank's time a step, beside the median of its peers.
struct AgainstPeers {
    struct Times {
        Nanos own = 0;
        Nanos usual = 0;
    };
    struct Name {
        std::string name;
        Times times;
        TimeRange longest;
    };

    WorkerId worker = 0;
    std::array<Times, replay::kOwnUses> byUse;
    std::vector<Name> names;  ///< The few that exceed the peers' most, largest excess first.
};

/// Empty where the rank has no profile in the replay, or is the only one.
std::optional<AgainstPeers> compareWithPeers(const Explanation& explanation, const JobRank& rank);

}  // namespace ranklane
