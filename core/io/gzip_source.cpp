#ifdef RANKLANE_HAS_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

#include <algorithm>

#include "core/io/decompressor.h"
#include "core/io/sources.h"

namespace ranklane {
namespace {

/// ISA-L inflates about three times as fast as zlib. Their streams have the same four cursors.
class GzipSource final : public Decompressor {
public:
    explicit GzipSource(std::unique_ptr<ByteSource> packed)
        : Decompressor(std::move(packed), "gzip") {
#ifdef RANKLANE_HAS_ISAL
        isal_inflate_init(&stream_);
#else
        if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
#endif
    }
#ifndef RANKLANE_HAS_ISAL
    ~GzipSource() override { inflateEnd(&stream_); }
#endif

private:
    State inflate(std::span<char>& in, std::span<char>& out) override {
        const auto room = static_cast<std::uint32_t>(std::min<std::size_t>(out.size(), 1U << 30));
        stream_.next_in = reinterpret_cast<std::uint8_t*>(in.data());
        stream_.avail_in = static_cast<std::uint32_t>(in.size());
        stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
        stream_.avail_out = room;
        const State state = step();
        // After some damage, ISA-L leaves its cursors outside the buffers.
        if (stream_.avail_in > in.size() || stream_.avail_out > room) return State::Damaged;
        in = in.last(stream_.avail_in);
        out = out.subspan(room - stream_.avail_out);
        return state;
    }

#ifdef RANKLANE_HAS_ISAL
    State step() {
        if (inHeader_) {
            // isal_inflate would read the header too, but forgets one that spans two buffers.
            const int status = isal_read_gzip_header(&stream_, &header_);
            if (status == ISAL_END_INPUT) return State::InFrame;
            if (status != ISAL_DECOMP_OK) return State::Damaged;
            stream_.crc_flag = ISAL_GZIP_NO_HDR_VER;
            inHeader_ = false;
        }
        if (isal_inflate(&stream_) != ISAL_DECOMP_OK) return State::Damaged;
        if (stream_.block_state != ISAL_BLOCK_FINISH) return State::InFrame;
        isal_inflate_reset(&stream_);
        header_ = {};
        inHeader_ = true;
        return State::BetweenFrames;
    }

    inflate_state stream_{};
    isal_gzip_header header_{};
    bool inHeader_ = true;
#else
    State step() {
        const int status = ::inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_OK || status == Z_BUF_ERROR) return State::InFrame;
        if (status != Z_STREAM_END) return State::Damaged;
        inflateReset(&stream_);
        return State::BetweenFrames;
    }

    z_stream stream_{};
#endif
};

}  // namespace

std::unique_ptr<ByteSource> openGzip(std::unique_ptr<ByteSource> packed) {
    return std::make_unique<GzipSource>(std::move(packed));
}

}  // namespace ranklane
