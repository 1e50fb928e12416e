#include "core/text/digit_twins.h"

#include <bit>
#include <cstring>

#include "core/text/strings.h"

namespace ranklane {

bool areTwins(std::string_view a, std::string_view b) {
    using Bytes = std::uint8_t __attribute__((vector_size(16)));
    if (a.size() != b.size()) return false;
    if (a.size() < sizeof(Bytes))
        return std::ranges::equal(a, b, [](char one, char other) {
            return one == other || (isDigit(one) && isDigit(other));
        });
    const auto differAt = [&](std::size_t at) {
        Bytes one;
        Bytes other;
        std::memcpy(&one, a.data() + at, sizeof one);
        std::memcpy(&other, b.data() + at, sizeof other);
        const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(
            (one == other) | ((one - '0' <= 9) & (other - '0' <= 9)));
        return (low & high) != UINT64_MAX;
    };
    const std::size_t last = a.size() - sizeof(Bytes);
    for (std::size_t at = 0; at < last; at += sizeof(Bytes)) {
        if (differAt(at)) return false;
    }
    return !differAt(last);
}

std::uint64_t hashOfTwins(std::string_view text) {
    // All digits have the same upper four bits.
    constexpr std::uint64_t kUpperBits = 0xF0F0'F0F0'F0F0'F0F0;
    constexpr std::uint64_t kMixer = 0x9E37'79B9'7F4A'7C15;
    std::uint64_t hash = text.size() * kMixer;
    for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
        std::memcpy(&word, text.data(), sizeof word);
        hash = (std::rotl(hash, 23) ^ (word & kUpperBits)) * kMixer;
    }
    return hash;
}

std::string zeroedTwin(std::string_view text) {
    std::string twin(text);
    std::ranges::replace_if(twin, isDigit, '0');
    return twin;
}

}  // namespace ranklane
