#pragma once

#include "core/readers/flight_recorder/entry.h"

namespace ranklane::recorder {

/// The members of a coalesced batch have the sizes and stay "scheduled" for ever; the entry that
/// closes it has the state, and a dump of active entries drops that one when it has finished.
/// This gives each member its batch's state, says which entries are calls, and notes in `groups`
/// how they number batches.
void resolveBatches(std::vector<Entry>& entries, std::vector<ProcessGroup>& groups);

/// Marks the unfinished sends and receives that did not hold up later calls.
void markOvertaken(std::vector<Entry>& entries);

}  // namespace ranklane::recorder
