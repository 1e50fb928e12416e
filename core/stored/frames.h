#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ranklane::stored {

/// An index is kept, and may be copied far. What is spilled is thrown away soon.
enum class Packing : std::uint8_t { Small, Fast };

/// One zstd frame that states its size.
std::string packFrame(std::string_view plain, Packing packing = Packing::Small);
/// Throws ReadError.
std::string unpackFrame(std::string_view frame);
/// CRC-32, as zlib's. `before` is that of the bytes that precede these.
std::uint32_t checksumOf(std::string_view bytes, std::uint32_t before = 0);

}  // namespace ranklane::stored
