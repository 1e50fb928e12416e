#pragma once

#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/errors.h"
#include "core/base/maybe_duration.h"
#include "core/stored/codes.h"

/// Values as bytes, as docs/formats.md defines them. A struct is a *record*: its size, then the
/// fields that `fieldsOf(struct, visit)` names. A reader passes over fields beyond those that it
/// knows, and leaves absent ones at their defaults, so fields can be added at the end.
namespace ranklane::stored {

[[noreturn]] inline void damaged() {
    throw ReadError("the index is damaged");
}

inline void require(bool condition) {
    if (!condition) damaged();
}

template <class T, class Of>
concept Is = std::is_same_v<std::remove_const_t<T>, Of>;

class Encoder {
public:
    std::string bytes;

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    template <std::integral T>
    void put(T value) {
        auto bits = static_cast<std::uint64_t>(value);
        if constexpr (std::is_signed_v<T>) bits = bits << 1 ^ (value < 0 ? ~std::uint64_t{0} : 0);
        for (; bits >= 0x80; bits >>= 7) bytes += static_cast<char>(bits | 0x80);
        bytes += static_cast<char>(bits);
    }
    /// A round number has its bits at the top, so reversing the bytes makes it short.
    void put(double value) { put(__builtin_bswap64(std::bit_cast<std::uint64_t>(value))); }
    void put(const std::string& text) {
        put(text.size());
        bytes += text;
    }
    void put(TimeRange range) { (*this)(range.start, range.end); }
    template <class Mask>
    void put(Kinds<Mask> kinds) {
        put(codeOfMask(kinds.mask));
    }
    void put(MaybeDuration value) { put(value.optional()); }
    template <class T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) put(*value);
    }
    template <class T>
        requires(!std::integral<T>)
    void put(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            constexpr auto kCodes = codesOf(T());
            put(static_cast<std::size_t>(std::ranges::find(kCodes, value) - kCodes.begin()));
        } else if constexpr (requires { value.begin(); }) {
            put(value.size());
            for (const auto& item : value) put(item);
        } else if constexpr (requires { value.second; }) {
            (*this)(value.first, value.second);
        } else {
            Encoder fields;
            fieldsOf(value, fields);
            put(fields.bytes);
        }
    }
};

/// Throws ReadError on bytes that do not fit. It allocates only in proportion to what it has read.
class Decoder {
public:
    explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

    template <class... Values>
    void operator()(Values&&... values) {
        const auto getIfPresent = [this](auto& value) {
            if (!isRecord_ || !atEnd()) get(value);
        };
        (getIfPresent(values), ...);
    }
    template <class T>
    T next() {
        T value{};
        get(value);
        return value;
    }
    /// The size of something whose items each take a byte or more.
    std::size_t count() {
        const auto size = next<std::uint64_t>();
        require(size <= bytes_.size() - at_);
        return size;
    }
    bool atEnd() const { return at_ == bytes_.size(); }

private:
    std::string_view sized() {
        const std::size_t size = count();
        return bytes_.substr(std::exchange(at_, at_ + size), size);
    }

    template <std::integral T>
    [[gnu::always_inline]] void get(T& value) {
        std::uint64_t bits = 0;
        for (unsigned shift = 0;; shift += 7) {
            require(at_ < bytes_.size() && shift < 64);
            const auto byte = static_cast<unsigned char>(bytes_[at_++]);
            bits |= std::uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) break;
        }
        if constexpr (std::is_signed_v<T>) bits = bits >> 1 ^ (0 - (bits & 1));
        value = static_cast<T>(bits);
    }
    void get(double& value) {
        value = std::bit_cast<double>(__builtin_bswap64(next<std::uint64_t>()));
        require(std::isfinite(value));
    }
    void get(std::string& text) { text = sized(); }
    void get(TimeRange& range) { range = {next<Nanos>(), next<Nanos>()}; }
    void get(RankList& ranks) { ranks = RankList(next<std::vector<int>>()); }
    void get(Kinds<KindMask>& kinds) { kinds.mask = maskOfCode(next<std::uint64_t>()); }
    void get(MaybeDuration& value) {
        std::optional<Nanos> length;
        get(length);
        value = length;
    }
    template <class T>
    void get(std::optional<T>& value) {
        if (next<bool>()) value = next<T>();
    }
    template <class T>
    void get(std::vector<T>& items) {
        for (std::size_t left = count(); left > 0; --left) get(items.emplace_back());
        items.shrink_to_fit();
    }
    template <class T, std::size_t Size>
    void get(std::array<T, Size>& items) {
        require(count() == Size);
        for (T& item : items) get(item);
    }
    template <class T>
    void get(std::map<std::string, T, std::less<>>& items) {
        for (std::size_t left = count(); left > 0; --left) get(items[next<std::string>()]);
    }
    template <class T>
        requires(!std::integral<T>)
    void get(T& value) {
        if constexpr (std::is_enum_v<T>) {
            constexpr auto kCodes = codesOf(T());
            const auto code = next<std::uint64_t>();
            // A later release may know more kinds and operations.
            if constexpr (requires { T::Other; }) {
                value = code < kCodes.size() ? kCodes[code] : T::Other;
            } else {
                require(code < kCodes.size());
                value = kCodes[code];
            }
        } else {
            Decoder fields(sized());
            fields.isRecord_ = true;
            fieldsOf(value, fields);
        }
    }

    std::string_view bytes_;
    std::size_t at_ = 0;
    bool isRecord_ = false;
};

/// Neighbouring values are close, so their differences are short. Arithmetic wraps on purpose.
class Delta {
public:
    std::int64_t encode(auto value) {
        const auto bits = static_cast<std::uint64_t>(value);
        return static_cast<std::int64_t>(bits - std::exchange(last_, bits));
    }
    template <class T>
    T decode(Decoder& in) {
        return static_cast<T>(last_ += static_cast<std::uint64_t>(in.next<std::int64_t>()));
    }

private:
    std::uint64_t last_ = 0;
};

}  // namespace ranklane::stored
