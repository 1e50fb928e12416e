#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/flight_recorder/entry.h"

namespace ranklane::recorder {

/// Sets each entry's group, and fills in the trace's process groups and world size from the
/// entries, `pg_config` and `pg_status`.
void readGroups(const Value& dump, std::optional<int> rank, std::vector<Entry>& entries,
                TraceBuilder& builder);

}  // namespace ranklane::recorder
