#pragma once

#include <map>
#include <string>

#include "core/model/trace.h"

namespace ranklane::stored {

/// Unpacked bytes, by the four letters of their section.
using Sections = std::map<std::string, std::string, std::less<>>;

Sections encodeSummary(const Trace& trace);
/// Whether `decodeSummary` reads a section of this type.
bool isSummarySection(std::string_view type);
/// Checks every id and range, and throws ReadError. The trace has no detail yet.
Trace decodeSummary(const Sections& sections);

}  // namespace ranklane::stored
