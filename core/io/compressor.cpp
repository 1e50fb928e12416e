#include "core/io/compressor.h"

#include <zlib.h>
#include <zstd.h>

#include <string>

namespace ranklane {
namespace {

constexpr std::size_t kPackedBufferBytes = std::size_t{256} << 10;

class GzipCompressor final : public Compressor {
public:
    explicit GzipCompressor(Sink sink) : sink_(std::move(sink)) {
        constexpr int kLevel = 3;
        if (deflateInit2(&stream_, kLevel, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) !=
            Z_OK)
            throw std::bad_alloc();
    }
    ~GzipCompressor() override { deflateEnd(&stream_); }

    void compress(std::string_view bytes, bool last) override {
        stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream_.avail_in = static_cast<uInt>(bytes.size());
        do {
            stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
            stream_.avail_out = static_cast<uInt>(buffer_.size());
            deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH);
            sink_({buffer_.data(), buffer_.size() - stream_.avail_out});
        } while (stream_.avail_out == 0);
    }

private:
    Sink sink_;
    std::string buffer_ = std::string(kPackedBufferBytes, '\0');
    z_stream stream_{};
};

class ZstdCompressor final : public Compressor {
public:
    explicit ZstdCompressor(Sink sink) : sink_(std::move(sink)) {
        if (!context_) throw std::bad_alloc();
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
    }

    void compress(std::string_view bytes, bool last) override {
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        for (bool more = true; more;) {
            ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
            const std::size_t left = ZSTD_compressStream2(context_.get(), &out, &in,
                                                          last ? ZSTD_e_end : ZSTD_e_continue);
            if (ZSTD_isError(left) != 0) throw std::bad_alloc();
            sink_({buffer_.data(), out.pos});
            more = last ? left > 0 : in.pos < in.size;
        }
    }

private:
    Sink sink_;
    std::string buffer_ = std::string(kPackedBufferBytes, '\0');
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Compressor> Compressor::gzip(Sink sink) {
    return std::make_unique<GzipCompressor>(std::move(sink));
}

std::unique_ptr<Compressor> Compressor::zstd(Sink sink) {
    return std::make_unique<ZstdCompressor>(std::move(sink));
}

}  // namespace ranklane
