#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <string_view>

#include "core/base/time.h"

namespace ranklane::chrome {

/// Nearly every number in a trace is a short run of digits. These are read eight at a time.
/// The text's padding makes it safe to look past a token's end.
inline std::uint64_t eightBytes(const char* at) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, at, sizeof(bytes));
    if constexpr (std::endian::native == std::endian::big) bytes = __builtin_bswap64(bytes);
    return bytes ^ 0x3030303030303030;
}

/// Appends the digits at `at` to `value`, and returns where they end.
inline const char* takeDigits(const char* at, std::uint64_t& value) {
    static constexpr std::array<std::uint32_t, 9> kPowers = {
        1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    for (unsigned count = 8; count == 8; at += count) {
        std::uint64_t digits = eightBytes(at);
        count = static_cast<unsigned>(std::countr_zero(((digits + 0x7676767676767676) | digits) &
                                                       0x8080808080808080)) /
                8;
        if (count == 0) break;
        digits <<= 64 - 8 * count;
        digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
        digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
        value = value * kPowers[count] + ((digits * 10'000 + (digits >> 32)) & 0xFFFFFFFF);
    }
    return at;
}

/// Whether `token` is a valid integer with no sign.
inline bool isPlainInteger(std::string_view token) {
    std::uint64_t ignored = 0;
    return takeDigits(token.data(), ignored) == token.data() + token.size() &&
           (token.front() != '0' || token.size() == 1);
}

/// Microseconds in the two forms that Kineto writes: whole, or with three decimals.
inline std::optional<Nanos> plainMicroseconds(std::string_view token) {
    std::uint64_t value = 0;
    const char* const end = token.data() + token.size();
    const char* const point = takeDigits(token.data(), value);
    const std::ptrdiff_t digits = point - token.data();
    if (digits == 0 || digits > 16 || (digits > 1 && token.front() == '0')) return std::nullopt;
    if (point == end)
        value *= 1000;
    else if (*point != '.' || end - point != 4 || takeDigits(point + 1, value) != end)
        return std::nullopt;
    return value <= kMaxTime ? std::optional(static_cast<Nanos>(value)) : std::nullopt;
}

}  // namespace ranklane::chrome
