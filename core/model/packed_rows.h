#pragma once

#include <string>
#include <string_view>

/// A job may have 100,000 ranks that each log a few rows of a SeriesTable. Packed, those take about
/// a fifth of the room.
namespace ranklane {

/// `rows` are of a log, and each `width` bytes long.
std::string packRows(std::string_view rows, std::size_t width);
/// Gives back what `packRows` was given, bit for bit.
std::string unpackRows(std::string_view packed, std::size_t count, std::size_t width);

}  // namespace ranklane
