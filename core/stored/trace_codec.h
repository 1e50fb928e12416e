#pragma once

#include <string>

#include "core/model/trace.h"
#include "core/stored/trace_checks.h"

/// A Trace as bytes, for index files and for detail that leaves memory. Each part is a zstd frame
/// with a checksum. Decoding checks every id and order, and throws ReadError.
namespace ranklane::stored {

std::string encodeSummary(const Trace& trace);
Trace decodeSummary(std::string_view frame);
std::string encodeDetail(const Detail& detail);
Detail decodeDetail(std::string_view frame);

std::string packFrame(std::string_view plain);
std::string unpackFrame(std::string_view frame);

}  // namespace ranklane::stored
