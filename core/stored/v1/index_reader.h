#pragma once

#include "core/base/byte_stream.h"
#include "core/model/trace.h"

/// Index files of version 1. The order in which this reads is frozen; only the upgrade to today's
/// model follows the model. Such a file has no blocks, so it is read whole.
namespace ranklane::stored::v1 {

/// Throws ReadError.
Trace readIndex(ByteStream& bytes, BlockCache& cache);
/// From the unpacked content of the file's two frames.
Trace decode(std::string_view summary, std::string_view detail, BlockCache& cache);

}  // namespace ranklane::stored::v1
