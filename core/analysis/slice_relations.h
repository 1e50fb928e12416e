#pragma once

#include <optional>
#include <vector>

#include "core/model/trace.h"

/// How one slice stands to others in its trace.
namespace ranklane {

/// Its duration without the slices directly inside it.
Nanos selfTime(const Detail& detail, SlicePlace place);
/// The slices of its lane that contain it, outermost first.
std::vector<SlicePlace> enclosingSlices(const Detail& detail, SlicePlace place);
/// The slice of a collective call, a step or a phase: the outermost of `kind` to start at `start`.
std::optional<SlicePlace> sliceStartingAt(const Detail& detail, LaneId lane, Nanos start,
                                          KindMask kinds);

struct FlowLinks {
    std::vector<SlicePlace> from;
    std::vector<SlicePlace> to;
};

/// The other ends of the arrows that touch a slice. It scans the trace's flow points twice.
FlowLinks flowsOf(const Detail& detail, SlicePlace place);

/// For GPU work: the operators and Python frames around its launch, outermost first, and then the
/// launch call itself. Empty if the launch was not recorded.
std::vector<SlicePlace> launchChain(const Detail& detail, SlicePlace place, const FlowLinks& flows);

/// For a host-side wrapper of a collective, such as `nccl:all_reduce`: the kernel that it launched.
std::optional<SlicePlace> launchedCollective(const Detail& detail, SlicePlace place);

}  // namespace ranklane
