#pragma once

#include "core/analysis/findings/wait_graph.h"

namespace ranklane {

/// Ranks that wait for each other, and the blockages in which they do.
struct WaitCycle {
    std::vector<int> ranks;
    std::vector<const Blockage*> blockages;
};

/// Among the blockages that are not behind `explained`. Empty if there is none.
WaitCycle findCycle(const WaitGraph& graph, const std::vector<int>& explained);

/// A receive that was posted early holds nothing up, so a cycle through one is no deadlock if the
/// rank that posted it has simply stopped. This finds such ranks: `awaited` are they, and the
/// collective is the first that they never enqueued.
std::optional<Blockage> findStopBehindCycle(const AttemptView& view, const WaitGraph& graph,
                                            const WaitCycle& cycle);

}  // namespace ranklane
