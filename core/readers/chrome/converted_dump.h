#pragma once

#include "core/model/trace_builder.h"

/// A Flight Recorder dump that a script turned into a Chrome trace: each entry is a slice whose
/// category is its state, and the slices inside it are its Python frames.
namespace ranklane::chrome {

bool hasConvertedDumpLabels(const TraceBuilder& builder);
void addConvertedDumpCalls(TraceBuilder& builder);

}  // namespace ranklane::chrome
