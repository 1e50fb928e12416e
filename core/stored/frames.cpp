#include "core/stored/frames.h"

#ifdef RANKLANE_HAS_ISAL
#include <isa-l/crc.h>
#else
#include <zlib.h>
#endif
#include <zstd.h>

#include <memory>

#include "core/stored/varint_codec.h"

namespace ranklane::stored {

std::string packFrame(std::string_view plain, Packing packing) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    std::string frame(ZSTD_compressBound(plain.size()), '\0');
    const std::size_t size =
        ZSTD_compressCCtx(context.get(), frame.data(), frame.size(), plain.data(), plain.size(),
                          packing == Packing::Fast ? -8 : 1);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    frame.resize(size);
    return frame;
}

std::string unpackFrame(std::string_view frame) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    constexpr std::size_t kZstdBestRatio = 1 << 15;
    const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    require(size / kZstdBestRatio <= frame.size());
    std::string plain(size, '\0');
    require(ZSTD_decompressDCtx(context.get(), plain.data(), size, frame.data(), frame.size()) ==
            size);
    return plain;
}

std::uint32_t checksumOf(std::string_view bytes, std::uint32_t before) {
    // zlib takes a null pointer for a request to start again.
    if (bytes.empty()) return before;
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
#ifdef RANKLANE_HAS_ISAL
    return crc32_gzip_refl(before, data, bytes.size());
#else
    return static_cast<std::uint32_t>(crc32_z(before, data, bytes.size()));
#endif
}

}  // namespace ranklane::stored
