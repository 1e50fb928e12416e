#include <zstd.h>

#include "core/io/decompressor.h"
#include "core/io/sources.h"

namespace ranklane {
namespace {

class ZstdSource final : public Decompressor {
public:
    explicit ZstdSource(std::unique_ptr<ByteSource> packed)
        : Decompressor(std::move(packed), "zstd") {
        if (!context_) throw std::bad_alloc();
        constexpr int kLongWindowLog = 31;  // As `zstd --long=31` writes.
        ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kLongWindowLog);
    }

private:
    State inflate(std::span<char>& in, std::span<char>& out) override {
        ZSTD_inBuffer input{in.data(), in.size(), 0};
        ZSTD_outBuffer output{out.data(), out.size(), 0};
        const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
        in = in.subspan(input.pos);
        out = out.subspan(output.pos);
        if (ZSTD_isError(status) != 0) return State::Damaged;
        return status == 0 ? State::BetweenFrames : State::InFrame;
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<ByteSource> openZstd(std::unique_ptr<ByteSource> packed) {
    return std::make_unique<ZstdSource>(std::move(packed));
}

}  // namespace ranklane
