#pragma once

#include "core/analysis/findings/attempt_view.h"

namespace ranklane {

/// The collectives whose arrival times can show who is late.
struct ArrivalEvidence {
    std::vector<CollectiveId> collectives;  ///< By last arrival.
    /// Dumps' enqueue times serve only where there is no profile.
    bool fromDumps = false;
};

ArrivalEvidence chooseArrivalEvidence(const AttemptView& view);

/// False for a send, and where a rank had not yet begun to record: the last to arrive is unknown.
bool hasEveryArrival(const Study& study, CollectiveId id);

/// Start-up earns no blame, but it is worth a word where it is much of the recording.
std::optional<Finding> remarkOnSlowStart(const AttemptView& view, const ArrivalEvidence& evidence);

}  // namespace ranklane
