#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.h"

/// Numbers as people read and type them.
namespace ranklane {

/// Three significant digits: "449 µs", "4.51 ms", "12 min 40 s".
std::string formatDuration(Nanos duration);
/// Every digit, in the largest unit that fits: "4.510237 ms".
std::string formatExactDuration(Nanos duration);
/// `value` / 10^`scale` with no digit lost and no trailing zeros.
std::string formatScaled(std::int64_t value, int scale);
/// "2025-12-13 10:40:28.262054711 UTC".
std::string formatWallClock(Nanos epochTime);
/// Binary units: "73.7 MiB".
std::string formatBytes(std::int64_t bytes);
/// Takes 10^9 bytes a second: "150.6 GB/s", "428 kB/s".
std::string formatBandwidth(double gigabytesPerSecond);
/// "145,065".
std::string formatCount(std::int64_t count);
/// "1 rank", "2,048 ranks".
std::string countOf(std::int64_t count, std::string_view noun);
/// Sorted ranks, as "0–3, 7". Long lists end in an ellipsis.
std::string formatRanks(std::span<const int> ranks);
/// "rank 3" or "ranks 0–3, 7".
std::string nameRanks(std::span<const int> ranks);

/// "1.5ms", "20 us", "-3s", "2min". A bare number is nanoseconds.
std::optional<Nanos> parseDuration(std::string_view text);
/// "512M", "2GiB". Units are binary; a bare number is bytes.
std::optional<std::int64_t> parseByteSize(std::string_view text);
/// "0-3,7", sorted and without repeats.
std::optional<std::vector<int>> parseRanks(std::string_view text);

/// Ranks and world sizes beyond this are taken for damage.
inline constexpr int kMaxRank = 1 << 20;

constexpr bool isValidRank(std::int64_t number) {
    return number >= 0 && number <= kMaxRank;
}
/// The valid rank that is the whole of `text`.
std::optional<int> parseRank(std::string_view text);

}  // namespace ranklane
