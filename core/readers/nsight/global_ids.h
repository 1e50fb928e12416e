#pragma once

#include <cstdint>

namespace ranklane::nsight {

/// A globalTid holds the thread in its low 24 bits, and the pid in the next 24.
constexpr std::int64_t processOf(std::int64_t globalTid) {
    return globalTid & ~std::int64_t{0xFFFFFF};
}

constexpr std::int64_t pidOf(std::int64_t globalTid) {
    return (globalTid >> 24) & 0xFFFFFF;
}

}  // namespace ranklane::nsight
