#pragma once

#include "core/stored/summary_codec.h"

namespace ranklane::fuzzing {

/// An index with no compression and no checksums, past which no mutation would get.
struct StoredParts {
    stored::Sections summary;
    std::vector<std::string> blocks;  ///< An address is a position here. The Detail comes last.
};

StoredParts partsOf(const Trace& trace);
std::shared_ptr<const Trace> traceFrom(StoredParts parts);

}  // namespace ranklane::fuzzing
