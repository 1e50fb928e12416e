#pragma once

#include <optional>
#include <string_view>

#include "core/base/import_notes.h"

namespace ranklane {

/// The rank in `rank-3.json`, `trace_rank_03.gz` or `rank3/trace.json`.
std::optional<int> rankInPath(std::string_view path);

/// Also takes a number that ends the name, as in `nccl_trace_3`: Flight Recorder appends the rank
/// to whatever prefix it is given.
std::optional<int> rankInDumpPath(std::string_view path);

/// For a format that could have stated its rank: taking it from the name is a guess.
void noteRankFromName(ImportNotes& notes);

}  // namespace ranklane
