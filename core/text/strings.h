#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Text helpers that ignore the locale.
namespace ranklane {

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool isSpace(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

constexpr bool isAmong(char c, std::string_view all) {
    bool isFound = false;
    for (const char each : all) isFound |= each == c;
    return isFound;
}
/// Whether `part` stands at `at`, which may be past the end. Unlike `starts_with`, it makes no call
/// for a literal.
[[gnu::always_inline]] inline bool standsAt(std::string_view text, std::size_t at,
                                            std::string_view part) {
    return at + part.size() <= text.size() &&
           std::char_traits<char>::compare(text.data() + at, part.data(), part.size()) == 0;
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}
inline bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}
inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, text) != words.end();
}
inline std::string_view withoutPrefix(std::string_view text, std::string_view prefix) {
    return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}
inline std::string_view trimmedRight(std::string_view text) {
    while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
    return text;
}
inline std::string_view trimmed(std::string_view text) {
    while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
    return trimmedRight(text);
}
/// The first position from `at` on that holds no white space, or the text's size.
inline std::size_t skipSpace(std::string_view text, std::size_t at) {
    while (at < text.size() && isSpace(text[at])) ++at;
    return at;
}
inline std::string_view baseName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// The number that is the whole of `text`.
template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

/// A decimal number times 10^`scale`, rounded to the nearest integer, with no double in between.
/// Takes a sign, a fraction and an exponent. Empty if the text is no number or is beyond ±4·10^18.
std::optional<std::int64_t> parseScaled(std::string_view text, int scale);

std::string lowercase(std::string_view text);
/// Splits at any of `separators`, leaving out empty pieces.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// Orders "rank-2" before "rank-10".
bool naturalLess(std::string_view a, std::string_view b);

/// Puts U+FFFD for what is not valid UTF-8.
std::string validUtf8(std::string_view text);
/// Valid UTF-8 with control characters other than tabs and line feeds spelt out, as in `\x1b`.
std::string printable(std::string_view text);
/// Appends `text` as a JSON string, with its quotes.
void appendJsonString(std::string& out, std::string_view text);
std::string jsonString(std::string_view text);

}  // namespace ranklane
