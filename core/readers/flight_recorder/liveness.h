#pragma once

#include "core/readers/flight_recorder/entry.h"

namespace ranklane::recorder {

/// Whether a dump was written while its rank was making progress. A dump states no time of its
/// own, so false means only that nothing shows it. `written` is the file's time of change.
bool showsProgress(std::span<const Entry> entries, const std::vector<ProcessGroup>& groups,
                   std::optional<Nanos> written);

/// Whether an unfinished entry was seen after its timeout had run out.
bool isOverdue(const Entry& entry);

}  // namespace ranklane::recorder
