#pragma once

#include "core/readers/reader.h"

namespace ranklane {

/// Chooses a reader by the content of `context.bytes` and runs it. Throws ReadError or NotATrace.
std::shared_ptr<Trace> readTrace(ReadContext& context, const std::string& path,
                                 const std::shared_ptr<BlockCache>& cache = {});

/// Lets go of the detail, which is then read from the trace's file again when it is needed. Of a
/// log, those are the first `bytesRead`.
void leaveDetailOnDisk(Trace& trace, std::uint64_t bytesRead, LogOptions logs);

}  // namespace ranklane
