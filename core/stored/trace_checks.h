#pragma once

#include "core/model/trace.h"

namespace ranklane::stored {

/// Checks every id and range of a decoded summary, so that nothing above need. Throws ReadError.
void checkSummary(const Trace& trace);

/// With counts that no sum can overflow.
void addStoredNotes(Trace& trace, const std::vector<ImportNote>& notes);

/// What a summary and its detail must agree on: the rows of each lane, and then the counters.
std::vector<std::size_t> layoutOf(const Trace& trace);
std::vector<std::size_t> layoutOf(const Detail& detail);

inline bool isSpan(Nanos start, Nanos end) {
    return isValidTime(start) && start <= end && (isValidTime(end) || end == kOpenEnd);
}

/// The order of a row's slices.
inline bool follows(TimeRange next, TimeRange last) {
    return isSpan(next.start, next.end) && next.start >= last.start && next.end >= last.end;
}

}  // namespace ranklane::stored
