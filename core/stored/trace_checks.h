#pragma once

#include "core/model/trace.h"

namespace ranklane::stored {

/// Checks every id and range of a decoded summary, so that nothing above need. Throws ReadError.
void checkSummary(const Trace& trace);

/// Checks that a summary and a detail belong together.
void checkFit(const Trace& trace, const Detail& detail);

inline bool isSpan(Nanos start, Nanos end) {
    return isValidTime(start) && start <= end && (isValidTime(end) || end == kOpenEnd);
}

}  // namespace ranklane::stored
