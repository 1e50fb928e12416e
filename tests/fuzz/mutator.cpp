// Blind mutation seldom turns one number into an extreme one and leaves the rest valid, which is
// how overflows are found. Half of all mutations do just that, or repeat a line.
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

constexpr std::string_view kDigits = "0123456789";

/// Around the limits of times (in nanoseconds and microseconds), counts and ranks.
constexpr std::array<std::string_view, 16> kEdgeNumbers = {"0",
                                                           "1",
                                                           "2",
                                                           "-1",
                                                           "4096",
                                                           "2147483647",
                                                           "4294967295",
                                                           "31536000",
                                                           "1700000000000000",
                                                           "3999999999999999",
                                                           "-3999999999999999",
                                                           "3999999999999999999",
                                                           "-3999999999999999999",
                                                           "9223372036854775807",
                                                           "-9223372036854775808",
                                                           "1e300"};

/// As an index holds them: the largest and least integers, and nearly the limits of time.
constexpr std::array<std::string_view, 5> kEdgeVarints = {
    "\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    "\xfe\xff\xff\xff\xff\xff\xff\xff\x6d", "\xff\xff\xff\xff\xff\xff\xff\xff\x6d",
    "\xff\xff\xff\xff\x0f"};

void changeOneThing(std::string& bytes, std::minstd_rand& random) {
    const std::size_t at = random() % bytes.size();
    if (bytes.find('\0') != std::string::npos) {
        bytes.replace(at, 1, kEdgeVarints.at(random() % kEdgeVarints.size()));
    } else if (random() % 4 == 0) {
        const std::size_t start = bytes.rfind('\n', at) + 1;
        bytes.insert(start, bytes.substr(start, bytes.find('\n', start) + 1 - start));
    } else if (const std::size_t digit = bytes.find_first_of(kDigits, at);
               digit != std::string::npos) {
        const std::size_t start = bytes.find_last_not_of(kDigits, digit) + 1;
        bytes.replace(start, bytes.find_first_not_of(kDigits, digit) - start,
                      kEdgeNumbers.at(random() % kEdgeNumbers.size()));
    }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
    std::minstd_rand random(seed);
    if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(data, size, room);
    char* const characters = reinterpret_cast<char*>(data);
    std::string bytes(characters, size);
    changeOneThing(bytes, random);
    return bytes.copy(characters, room);
}
