#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace ranklane {

/// Compresses a stream piece by piece.
class Compressor {
public:
    using Sink = std::function<void(std::string_view)>;

    static std::unique_ptr<Compressor> gzip(Sink sink);
    static std::unique_ptr<Compressor> zstd(Sink sink);

    Compressor() = default;
    virtual ~Compressor() = default;
    Compressor(const Compressor&) = delete;
    Compressor& operator=(const Compressor&) = delete;

    /// `bytes` must be under 4 GiB. `last` ends the stream.
    virtual void compress(std::string_view bytes, bool last) = 0;
};

}  // namespace ranklane
