#include "core/model/packed_rows.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

namespace ranklane {
namespace {

constexpr std::size_t kStepAt = 8;
constexpr std::size_t kLineAt = 16;
constexpr std::size_t kValuesAt = 20;

/// Logs print few decimals, so most values are whole numbers of millionths.
double ofMillionths(std::uint64_t count) {
    return static_cast<double>(static_cast<std::int64_t>(count)) / 1e6;
}
std::uint64_t millionthsOf(std::uint64_t bits) {
    const auto value = std::bit_cast<double>(bits);
    return std::abs(value) < 1e12 ? static_cast<std::uint64_t>(std::llround(value * 1e6)) : 0;
}

/// Of each number in a column, only the change of the stride is kept, in as many bytes as it needs.
/// Sums wrap around, so any number comes back.
class Strides {
public:
    void put(std::uint64_t value, std::string& packed) {
        const std::uint64_t stride = value - std::exchange(last_, value);
        const std::uint64_t change = stride - std::exchange(stride_, stride);
        std::uint64_t rest = (change << 1U) ^ (0 - (change >> 63U));
        for (; rest >= 0x80; rest >>= 7U) packed += static_cast<char>(rest | 0x80U);
        packed += static_cast<char>(rest);
    }
    std::uint64_t take(const char*& packed) {
        std::uint64_t all = 0;
        for (unsigned shift = 0;; shift += 7) {
            const auto byte = static_cast<unsigned char>(*packed++);
            all |= std::uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) break;
        }
        stride_ += (all >> 1U) ^ (0 - (all & 1U));
        return last_ += stride_;
    }

private:
    std::uint64_t last_ = 0;
    std::uint64_t stride_ = 0;
};

template <class Cell, class Visit>
void forEachCell(std::string_view rows, std::size_t width, std::size_t at, Visit visit) {
    for (Cell cell = 0; at < rows.size(); at += width) {
        std::memcpy(&cell, rows.data() + at, sizeof cell);
        visit(cell);
    }
}

template <class Cell, class Make>
void fillCells(std::string& rows, std::size_t width, std::size_t at, Make make) {
    for (Strides strides; at < rows.size(); at += width) {
        const auto cell = static_cast<Cell>(make(strides));
        std::memcpy(rows.data() + at, &cell, sizeof cell);
    }
}

}  // namespace

std::string packRows(std::string_view rows, std::size_t width) {
    std::string packed;
    packed.reserve(rows.size());
    const auto putAsItIs = [&] {
        return [&packed, strides = Strides()](std::uint64_t cell) mutable {
            strides.put(cell, packed);
        };
    };
    forEachCell<std::uint64_t>(rows, width, 0, putAsItIs());
    forEachCell<std::uint64_t>(rows, width, kStepAt, putAsItIs());
    forEachCell<std::uint32_t>(rows, width, kLineAt, putAsItIs());
    for (std::size_t at = kValuesAt; at < width; at += sizeof(double)) {
        const std::size_t start = packed.size();
        bool isDecimal = true;
        packed += 'd';
        forEachCell<std::uint64_t>(
            rows, width, at, [&, put = putAsItIs()](std::uint64_t bits) mutable {
                const std::uint64_t count = millionthsOf(bits);
                isDecimal = isDecimal && std::bit_cast<std::uint64_t>(ofMillionths(count)) == bits;
                put(count);
            });
        if (isDecimal) continue;
        packed.resize(start);
        packed += 'b';
        forEachCell<std::uint64_t>(rows, width, at, putAsItIs());
    }
    packed.shrink_to_fit();
    return packed;
}

std::string unpackRows(std::string_view packed, std::size_t count, std::size_t width) {
    std::string rows(count * width, '\0');
    const char* next = packed.data();
    const auto take = [&](Strides& strides) { return strides.take(next); };
    fillCells<std::uint64_t>(rows, width, 0, take);
    fillCells<std::uint64_t>(rows, width, kStepAt, take);
    fillCells<std::uint32_t>(rows, width, kLineAt, take);
    for (std::size_t at = kValuesAt; at < width; at += sizeof(double)) {
        if (*next++ == 'd')
            fillCells<double>(rows, width, at,
                              [&](Strides& strides) { return ofMillionths(take(strides)); });
        else
            fillCells<std::uint64_t>(rows, width, at, take);
    }
    return rows;
}

}  // namespace ranklane
