#include "core/base/byte_stream.h"

#include "core/base/errors.h"

namespace ranklane {

std::size_t ByteStream::fill(std::span<char> into) {
    std::size_t filled = 0;
    while (filled < into.size()) {
        const std::size_t got = source_->read(into.subspan(filled));
        if (got == 0) break;
        filled += got;
    }
    return filled;
}

std::string_view ByteStream::peek(std::size_t count) {
    if (const std::size_t held = ahead_.size(); held - used_ < count) {
        ahead_.resize(used_ + count);
        ahead_.resize(held + fill(std::span(ahead_).subspan(held)));
    }
    return std::string_view(ahead_).substr(used_, count);
}

std::size_t ByteStream::read(std::span<char> into) {
    const std::size_t held = ahead_.copy(into.data(), into.size(), used_);
    used_ += held;
    return held + fill(into.subspan(held));
}

std::string ByteStream::readAll(std::size_t limit) {
    std::string all;
    for (std::size_t step = std::size_t{1} << 20;;
         step = std::min(all.size(), limit + 1 - all.size())) {
        const std::size_t held = all.size();
        all.resize(held + step);
        const std::size_t got = read(std::span(all).subspan(held));
        all.resize(held + got);
        if (all.size() > limit) {
            const unsigned unit = limit >> 30 > 0 ? 30 : 20;
            throw ReadError("it is larger than " + std::to_string(limit >> unit) +
                            (unit == 30 ? " GiB" : " MiB") + ", the limit for this kind of file");
        }
        if (got < step) return all;
    }
}

}  // namespace ranklane
