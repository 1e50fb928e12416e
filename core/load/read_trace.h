#pragma once

#include "core/readers/reader.h"

namespace ranklane {

/// Chooses a reader by the content of `context.bytes` and runs it. Throws ReadError or NotATrace.
std::shared_ptr<Trace> readTrace(ReadContext& context, const std::string& path,
                                 const std::shared_ptr<BlockCache>& cache = {});

}  // namespace ranklane
