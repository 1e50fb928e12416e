#pragma once

#include "core/model/trace_builder.h"

namespace ranklane::chrome {

/// Where processes are named "DP rank [3]" and lanes "PP rank 2, TP rank 0, compute", this gives
/// each such worker its rank, its stage, its steps and its calls. Other files are left alone.
void addPipelineWorkers(TraceBuilder& builder);

}  // namespace ranklane::chrome
