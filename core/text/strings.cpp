#include "core/text/strings.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <unicode/unistr.h>

namespace ranklane {

std::optional<std::int64_t> parseScaled(std::string_view text, int scale) {
    constexpr std::uint64_t kLimit = 4'000'000'000'000'000'000;
    const bool negative = text.starts_with('-');
    std::size_t at = negative ? 1 : 0;
    const auto digits = [&] {
        const std::size_t first = at;
        while (at < text.size() && isDigit(text[at])) ++at;
        return text.substr(first, at - first);
    };
    const std::string_view whole = digits();
    std::string_view fraction;
    if (at < text.size() && text[at] == '.') {
        ++at;
        fraction = digits();
    }
    if (whole.empty() && fraction.empty()) return std::nullopt;
    if (at < text.size()) {
        if (text[at] != 'e' && text[at] != 'E') return std::nullopt;
        const auto exponent = parseNumber<std::int16_t>(withoutPrefix(text.substr(at + 1), "+"));
        if (!exponent) return std::nullopt;
        scale += *exponent;
    }
    const auto digitAt = [&](std::size_t i) -> unsigned {
        if (i < whole.size()) return static_cast<unsigned>(whole[i] - '0');
        i -= whole.size();
        return i < fraction.size() ? static_cast<unsigned>(fraction[i] - '0') : 0;
    };
    const std::int64_t kept = static_cast<std::int64_t>(whole.size()) + scale;
    if (kept < 0) return 0;
    std::uint64_t value = 0;
    // So few digits cannot overflow, and most numbers need no rounding.
    if (kept <= 18 && scale >= std::ssize(fraction)) {
        for (const std::string_view part : {whole, fraction}) {
            for (const char c : part) value = value * 10 + static_cast<unsigned>(c - '0');
        }
        for (auto zeros = scale - std::ssize(fraction); zeros > 0; --zeros) value *= 10;
        return negative ? -static_cast<std::int64_t>(value) : static_cast<std::int64_t>(value);
    }
    for (std::size_t i = 0; i < static_cast<std::size_t>(kept); ++i) {
        if (value > kLimit / 10) return std::nullopt;
        value = value * 10 + digitAt(i);
    }
    if (digitAt(static_cast<std::size_t>(kept)) >= 5) ++value;
    if (value > kLimit) return std::nullopt;
    return negative ? -static_cast<std::int64_t>(value) : static_cast<std::int64_t>(value);
}

std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
        if (end > at) pieces.push_back(text.substr(at, end - at));
        at = end + 1;
    }
    return pieces;
}

bool naturalLess(std::string_view a, std::string_view b) {
    const auto number = [](std::string_view text, std::size_t& at) {
        while (at < text.size() && text[at] == '0') ++at;
        const std::size_t first = at;
        while (at < text.size() && isDigit(text[at])) ++at;
        return std::pair(at - first, text.substr(first, at - first));
    };
    // Paths share most of their length.
    auto i = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    while (i > 0 && isDigit(a[i - 1])) --i;
    std::size_t j = i;
    while (i < a.size() && j < b.size()) {
        if (isDigit(a[i]) && isDigit(b[j])) {
            const auto left = number(a, i);
            const auto right = number(b, j);
            if (left != right) return left < right;
        } else if (a[i++] != b[j++]) {
            return a[i - 1] < b[j - 1];
        }
    }
    return (i == a.size()) != (j == b.size()) ? i == a.size() : a < b;
}

std::string validUtf8(std::string_view text) {
    if (simdjson::validate_utf8(text)) return std::string(text);
    std::string valid;
    return icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())})
        .toUTF8String(valid);
}

namespace {

/// Appends valid UTF-8. `spell(code)` writes a control character, or returns false to keep it.
template <class Spell>
void appendSpellingControls(std::string& out, std::string_view text, Spell spell) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        const bool isWide = byte == 0xC2 && static_cast<unsigned char>(text[i + 1]) < 0xA0;
        if (isWide && spell(static_cast<unsigned char>(text[i + 1])))
            ++i;
        else if ((byte >= 0x20 && byte != 0x7F && byte != '"' && byte != '\\') || !spell(byte))
            out += text[i];
    }
}

}  // namespace

std::string printable(std::string_view text) {
    std::string out;
    appendSpellingControls(out, validUtf8(text), [&](unsigned code) {
        if (code == '\t' || code == '\n' || code == '"' || code == '\\') return false;
        out += fmt::format("\\x{:02x}", code);
        return true;
    });
    return out;
}

[[gnu::flatten]] void appendJsonString(std::string& out, std::string_view text) {
    out += '"';
    const auto isPlain = [](char c) { return c >= ' ' && c < '\x7f' && c != '"' && c != '\\'; };
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if_not(text, isPlain) - text.begin());
    out.append(text.data(), plain);
    if (plain < text.size()) {
        appendSpellingControls(out, validUtf8(text.substr(plain)), [&](unsigned code) {
            out += code == '"' || code == '\\' ? std::string{'\\', static_cast<char>(code)}
                                               : fmt::format("\\u{:04x}", code);
            return true;
        });
    }
    out += '"';
}

std::string jsonString(std::string_view text) {
    std::string out;
    appendJsonString(out, text);
    return out;
}

}  // namespace ranklane
