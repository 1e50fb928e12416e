#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/step_log/series.h"

namespace ranklane::steplog {

bool hasClock(const Series& series);

/// Gives a series' steps and phases their times, and adds them to `lane`. Returns where they end.
Nanos layOutSeries(const Series& series, LaneId lane, TraceBuilder& builder);

}  // namespace ranklane::steplog
