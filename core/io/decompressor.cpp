#include "core/io/decompressor.h"

#include <fmt/format.h>

#include "core/base/errors.h"

namespace ranklane {

void checkExpansion(std::uint64_t packedBytes, std::uint64_t plainBytes) {
    constexpr std::uint64_t kFreeBytes = std::uint64_t{256} << 20;
    constexpr std::uint64_t kLargestRatio = 900;
    if (plainBytes > kFreeBytes && plainBytes / kLargestRatio > packedBytes) {
        throw ReadError(fmt::format("it expands to over {} times its size, which no trace does",
                                    kLargestRatio));
    }
}

std::size_t Decompressor::read(std::span<char> into) {
    std::span<char> out = into;
    while (!ended_ && !out.empty()) {
        if (unused_.empty()) unused_ = std::span(buffer_).first(packed_->read(buffer_));
        const bool inputIsOver = unused_.empty();
        if (state_ == State::BetweenFrames) {
            // Tapes and some copies pad the file with zeros.
            while (!unused_.empty() && unused_.front() == '\0') unused_ = unused_.subspan(1);
            ended_ = inputIsOver;
            if (unused_.empty()) continue;
        }
        const std::size_t held = unused_.size();
        const std::size_t room = out.size();
        state_ = inflate(unused_, out);
        packedBytes_ += held - unused_.size();
        ended_ = state_ == State::Damaged || (inputIsOver && out.size() == room);
    }
    const std::size_t got = into.size() - out.size();
    plainBytes_ += got;
    checkExpansion(packedBytes_, plainBytes_);
    if (plainBytes_ == 0 && ended_ && state_ != State::BetweenFrames) {
        throw ReadError(fmt::format("its {} data is damaged or cut off at the start", name_));
    }
    return got;
}

void Decompressor::report(ImportNotes& notes) const {
    packed_->report(notes);
    if (!ended_ || state_ == State::BetweenFrames) return;
    const std::string at = fmt::format("compressed byte {}", packedBytes_);
    if (state_ == State::Damaged) {
        notes.add(
            "compression-damaged",
            fmt::format("The {} data is damaged. What came before is shown, and may be wrong.",
                        name_),
            at);
    } else {
        notes.add("compression-cut-off",
                  fmt::format("The {} data breaks off. What came before is shown.", name_), at);
    }
}

}  // namespace ranklane
