#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/log/log_content.h"

namespace ranklane::logs {

/// Fills the trace with a scanned log's writers, lanes, steps and events.
void importLog(LogContent& content, TraceBuilder& builder);

}  // namespace ranklane::logs
