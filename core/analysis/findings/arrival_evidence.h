#pragma once

#include "core/analysis/findings/attempt_view.h"

namespace ranklane {

/// The collectives that can show who is late, from the best source that there is.
struct ArrivalEvidence {
    enum class Source : std::uint8_t {
        Profiles,
        /// Members end together, so the one with the shortest duration came last.
        DumpedDurations,
        /// When hosts enqueued the calls. GPUs may have had other work until later.
        EnqueueTimes,
    };
    std::vector<CollectiveId> collectives;  ///< By last arrival.
    Source source = Source::Profiles;

    bool fromDumps() const { return source != Source::Profiles; }
};

ArrivalEvidence chooseArrivalEvidence(const AttemptView& view);

/// Start-up earns no blame, but it is worth a word where it is much of the recording.
std::optional<Finding> remarkOnSlowStart(const AttemptView& view, const ArrivalEvidence& evidence);

}  // namespace ranklane
