#pragma once

#include "core/model/trace_builder.h"

namespace ranklane::chrome {

bool hasHorovodLabels(const TraceBuilder& builder);

/// Horovod writes one lane per tensor, with a tick where each rank became ready. This adds one
/// lane per rank, whose slices run from that tick to the end of the operation, and their calls.
void addHorovodRanks(TraceBuilder& builder);

}  // namespace ranklane::chrome
