#pragma once

#include <map>

#include "core/analysis/matching.h"

namespace ranklane {

/// What the user wants done about clocks.
struct ClockChoice {
    bool automatic = true;
    std::map<std::string, Nanos> typed;  ///< By JobRank::key. These win over estimates.

    bool operator==(const ClockChoice&) const = default;
};

/// Offsets are added to a rank's times.
struct RankClock {
    Nanos applied = 0;
    std::optional<Nanos> estimate;
    /// The spread of the end-time differences behind the estimate.
    std::optional<Nanos> error;
};

/// Members of a collective end together, so a rank's offset is the median of its end-time
/// differences. Estimates are relative to the median rank, and are applied only where they
/// clearly exceed their error. The result is indexed by RankSlot.
std::vector<RankClock> alignClocks(const Job& job, const Matching& matching,
                                   const ClockChoice& choice);

}  // namespace ranklane
