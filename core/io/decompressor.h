#pragma once

#include <vector>

#include "core/base/byte_stream.h"

namespace ranklane {

/// Refuses data that expands far beyond any real trace (which reach about 100 to 1).
void checkExpansion(std::uint64_t packedBytes, std::uint64_t plainBytes);

/// What gzip and zstd share: buffering, the limit on expansion, and ending early on damage.
class Decompressor : public ByteSource {
public:
    std::size_t read(std::span<char> into) final;
    void report(ImportNotes& notes) const final;

protected:
    enum class State : std::uint8_t { InFrame, BetweenFrames, Damaged };

    Decompressor(std::unique_ptr<ByteSource> packed, std::string name)
        : packed_(std::move(packed)), name_(std::move(name)) {}
    /// Advances both spans past what it used.
    virtual State inflate(std::span<char>& in, std::span<char>& out) = 0;

private:
    std::unique_ptr<ByteSource> packed_;
    std::string name_;
    std::vector<char> buffer_ = std::vector<char>(std::size_t{128} << 10);
    std::span<char> unused_;
    State state_ = State::InFrame;
    bool ended_ = false;
    std::uint64_t packedBytes_ = 0;
    std::uint64_t plainBytes_ = 0;
};

}  // namespace ranklane
