#include <utility>

#include "core/io/sources.h"

namespace ranklane {
namespace {

void appendUtf8(std::string& out, std::uint32_t code) {
    if (code < 0x80) return out.push_back(static_cast<char>(code));
    const unsigned trailing =
        1U + static_cast<unsigned>(code >= 0x800) + static_cast<unsigned>(code >= 0x10000);
    out += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
    for (unsigned i = trailing; i-- > 0;)
        out += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
}

class Utf16Source final : public ByteSource {
public:
    Utf16Source(std::unique_ptr<ByteSource> text, bool bigEndian)
        : text_(std::move(text)), bigEndian_(bigEndian) {}

    std::size_t read(std::span<char> into) override {
        while (used_ == converted_.size()) {
            if (!convertMore()) return 0;
        }
        const std::size_t got = converted_.copy(into.data(), into.size(), used_);
        used_ += got;
        return got;
    }

    void report(ImportNotes& notes) const override {
        text_.report(notes);
        notes.add("utf-16", "The file is UTF-16 text, and was converted.");
        notes.add("bad-utf-16", "Halves of UTF-16 pairs stood alone, and were replaced by U+FFFD.",
                  {}, loneHalves_);
    }

private:
    bool convertMore() {
        const std::size_t got = text_.read(buffer_);
        converted_.clear();
        used_ = 0;
        for (std::size_t i = 0; i + 1 < got; i += 2) {
            const std::uint32_t first = static_cast<unsigned char>(buffer_[i]);
            const std::uint32_t second = static_cast<unsigned char>(buffer_[i + 1]);
            convert(bigEndian_ ? first << 8 | second : second << 8 | first);
        }
        return got > 0;
    }

    void convert(std::uint32_t unit) {
        const bool isLowHalf = (unit & 0xFC00U) == 0xDC00;
        const std::uint32_t high = std::exchange(highHalf_, 0);
        if (high != 0 && isLowHalf)
            return appendUtf8(converted_, 0x10000 + ((high & 0x3FFU) << 10 | (unit & 0x3FFU)));
        if (high != 0 || isLowHalf) {
            appendUtf8(converted_, 0xFFFD);
            ++loneHalves_;
        }
        if ((unit & 0xFC00U) == 0xD800) {
            highHalf_ = unit;
        } else if (!isLowHalf) {
            appendUtf8(converted_, unit);
        }
    }

    ByteStream text_;
    bool bigEndian_;
    std::string buffer_ = std::string(std::size_t{64} << 10, '\0');
    std::string converted_;
    std::size_t used_ = 0;
    std::uint32_t highHalf_ = 0;
    std::int64_t loneHalves_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> openUtf16(std::unique_ptr<ByteSource> text, bool bigEndian) {
    return std::make_unique<Utf16Source>(std::move(text), bigEndian);
}

}  // namespace ranklane
