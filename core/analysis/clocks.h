#pragma once

#include "core/analysis/matching.h"
#include "core/model/clock_choice.h"

namespace ranklane {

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
