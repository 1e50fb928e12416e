#pragma once

#include <array>
#include <bit>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/errors.h"
#include "core/model/rank_list.h"

/// Values as bytes. Integers are LEB128, signed ones in zigzag; a string, list or map starts with
/// its size, and an optional with 0 or 1. A struct is its fields, as `fieldsOf` ties them.
namespace ranklane::stored {

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

[[noreturn]] inline void damaged() {
    throw ReadError("the index is damaged");
}

inline void require(bool condition) {
    if (!condition) damaged();
}

class Encoder {
public:
    std::string bytes;

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    template <Scalar T>
    void put(T value) {
        auto bits = static_cast<std::uint64_t>(value);
        if constexpr (std::is_signed_v<T>) bits = bits << 1 ^ (value < 0 ? ~std::uint64_t{0} : 0);
        for (; bits >= 0x80; bits >>= 7) bytes += static_cast<char>(bits | 0x80);
        bytes += static_cast<char>(bits);
    }
    void put(const std::string& text) {
        put(text.size());
        bytes += text;
    }
    template <class T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) put(*value);
    }
    template <class T>
        requires(!Scalar<T>)
    void put(const T& value) {
        if constexpr (requires { value.size(); }) {
            put(value.size());
            for (const auto& item : value) put(item);
        } else if constexpr (requires { value.second; }) {
            (*this)(value.first, value.second);
        } else {
            std::apply([this](const auto&... fields) { (*this)(fields...); }, fieldsOf(value));
        }
    }
};

/// Throws ReadError on bytes that do not fit. It allocates only in proportion to what it has read.
class Decoder {
public:
    explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

    template <class... Values>
    void operator()(Values&... values) {
        (get(values), ...);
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
    template <Scalar T>
    void get(T& value) {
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
    void get(RankList& ranks) { ranks = RankList(next<std::vector<int>>()); }
    void get(std::string& text) {
        const std::size_t size = count();
        text = bytes_.substr(at_, size);
        at_ += size;
    }
    template <class T>
    void get(std::optional<T>& value) {
        if (next<bool>()) value = next<T>();
    }
    template <class T>
    void get(std::vector<T>& items) {
        for (std::size_t left = count(); left > 0; --left) get(items.emplace_back());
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
        requires(!Scalar<T>)
    void get(T& value) {
        std::apply([this](auto&... fields) { (*this)(fields...); }, fieldsOf(value));
    }

    std::string_view bytes_;
    std::size_t at_ = 0;
};

}  // namespace ranklane::stored
