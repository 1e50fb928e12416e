#include "core/readers/json/repair.h"

#include <fmt/format.h>

#include <array>

#include "core/base/errors.h"
#include "core/text/strings.h"

namespace ranklane::json {
namespace {

enum Repair : std::uint8_t {
    RawQuote,
    RawBackslash,
    ControlByte,
    BadUtf8,
    BareWord,
    EmptyValue,
    TrailingComma
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kRepairNotes = {{
    {"raw-quote", "A string held quotes that were not escaped. They were kept as text."},
    {"raw-backslash", "A string held backslashes that were not escaped. They were kept as text."},
    {"control-byte", "A string held control bytes that were not escaped. They were kept."},
    {"bad-utf-8", "A string held bytes that are not UTF-8. Each was replaced by U+FFFD."},
    {"bare-word", "A value such as inf or NaN is not JSON. It was kept as text."},
    {"empty-value", "A key had no value. It was read as null."},
    {"trailing-comma", "A comma had nothing after it, and was passed over."},
}};

constexpr std::size_t kNpos = std::string_view::npos;

std::optional<unsigned> escapedUnit(std::string_view text) {
    unsigned unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
    const char* end = text.data() + 6;
    return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional(unit)
                                                                      : std::nullopt;
}

/// The length of the escape that `text` starts with, or 0 if it is none.
std::size_t escapeLength(std::string_view text) {
    if (text.size() >= 2 && contains(R"("\/bfnrt)", text.substr(1, 1))) return 2;
    return escapedUnit(text) ? 6 : 0;
}

/// One attempt at one value. With `looseQuotes`, a quote ends a string only where what follows it
/// continues the JSON; that could misread valid JSON, so it is only ever the second attempt.
class Rewriter {
public:
    Rewriter(std::string_view text, std::size_t at, bool looseQuotes, std::string& out)
        : text_(text), at_(at), looseQuotes_(looseQuotes), out_(out) {}

    Repaired run() {
        const std::size_t kept = out_.size();
        if (value(0, '\0')) return {Outcome::Complete, at_, repairs_};
        out_.resize(kept);
        return {ranOut_ ? Outcome::Incomplete : Outcome::Unreadable};
    }

private:
    /// Moves `at` past white space and gives the byte there; NUL at the end.
    char peek(std::size_t& at) {
        at = skipSpace(text_, at);
        ranOut_ = ranOut_ || at == text_.size();
        return at < text_.size() ? text_[at] : '\0';
    }
    void made(Repair repair) { repairs_ |= 1U << repair; }

    bool value(int depth, char closer) {
        const char first = peek(at_);
        if (first == '{' || first == '[') return container(depth + 1, first == '{' ? '}' : ']');
        if (first == '"') return string(looseQuotes_ ? closer : '\0');
        if (closer == '\0' || (first != ',' && first != closer)) return word();
        made(EmptyValue);
        out_ += "null";
        return true;
    }

    bool container(int depth, char closer) {
        if (depth > kMaxDepth)
            throw ReadError(fmt::format("its JSON is nested over {} levels deep", kMaxDepth));
        out_ += text_[at_++];
        for (bool first = true; peek(at_) != closer; first = false) {
            if (!first) {
                if (peek(at_) != ',') return false;
                if (peek(++at_) == closer) {
                    made(TrailingComma);
                    break;
                }
                out_ += ", ";
            }
            if (closer == '}') {
                if (peek(at_) != '"' || !string(looseQuotes_ ? ':' : '\0') || peek(at_) != ':')
                    return false;
                ++at_;
                out_ += ": ";
            }
            if (!value(depth, closer)) return false;
        }
        out_ += text_[at_++];
        return true;
    }

    bool word() {
        const std::size_t first = at_;
        while (at_ < text_.size() && (isDigit(text_[at_]) || isLetter(text_[at_]) ||
                                      contains("+-.#()_", text_.substr(at_, 1)))) {
            ++at_;
        }
        ranOut_ = ranOut_ || at_ == text_.size();
        const std::string_view token = text_.substr(first, at_ - first);
        if (token.empty() || ranOut_) return false;
        if (isNumber(token) || isOneOf(token, {"true", "false", "null"})) {
            out_ += token;
        } else {
            made(BareWord);
            appendJsonString(out_, token);
        }
        return true;
    }

    /// Whether the JSON goes on sensibly if the string ends just before `at`. `closer` is the
    /// bracket of the container around it, or the colon after a key.
    bool continues(std::size_t at, char closer) {
        const char next = peek(at);
        if (next == closer) return closer == ':' || contains(",}]", std::string(1, peek(++at)));
        if (next != ',' || closer == ':') return false;
        const char following = peek(++at);
        if (closer == ']' || following == '}') return true;
        if (following != '"') return false;
        at = text_.find('"', at + 1);
        ranOut_ = ranOut_ || at == kNpos;
        return at != kNpos && peek(++at) == ':';
    }

    bool string(char looseCloser) {
        const std::size_t first = ++at_;
        for (; (at_ = text_.find('"', at_)) != kNpos; ++at_) {
            if (looseCloser != '\0') {
                if (continues(at_ + 1, looseCloser)) break;
                // No name holds these keys: the string has run on into other fields.
                const std::string_view rest = text_.substr(at_);
                if (ranOut_ || rest.starts_with("\"ts\":") || rest.starts_with("\"ph\":"))
                    return false;
                continue;
            }
            std::size_t backslashes = 0;
            while (text_[at_ - 1 - backslashes] == '\\') ++backslashes;
            if (backslashes % 2 == 0) break;
        }
        ranOut_ = ranOut_ || at_ == kNpos;
        if (ranOut_) return false;
        writeString(text_.substr(first, at_++ - first));
        return true;
    }

    /// One bad escape shows that the writer escaped nothing: in `C:\Users\tom`, `\t` is no tab.
    static bool escapesAreReal(std::string_view body) {
        for (std::size_t at = 0; (at = body.find('\\', at)) != kNpos;) {
            const std::size_t length = escapeLength(body.substr(at));
            if (length == 0) return false;
            at += length;
        }
        return true;
    }

    std::size_t writeEscape(std::string_view rest) {
        std::size_t length = escapeLength(rest);
        const unsigned unit = escapedUnit(rest).value_or(0);
        if ((unit & 0xF800U) == 0xD800) {
            if (unit >= 0xDC00 || (escapedUnit(rest.substr(6)).value_or(0) & 0xFC00U) != 0xDC00) {
                made(BadUtf8);
                out_ += "\uFFFD";
                return length;
            }
            length *= 2;
        }
        out_ += rest.substr(0, length);
        return length;
    }

    void writeString(std::string_view recorded) {
        const std::string valid = validUtf8(recorded);
        if (valid != recorded) made(BadUtf8);
        std::string_view body = valid;
        const bool realEscapes = escapesAreReal(body);
        out_ += '"';
        while (!body.empty()) {
            const char c = body.front();
            std::size_t length = 1;
            if (c == '\\' && realEscapes) {
                length = writeEscape(body);
            } else if (c == '\\' || c == '"') {
                made(c == '"' ? RawQuote : RawBackslash);
                out_.append({'\\', c});
            } else if (static_cast<unsigned char>(c) < 0x20) {
                made(ControlByte);
                out_ += fmt::format("\\u{:04x}", static_cast<int>(c));
            } else {
                out_ += c;
            }
            body.remove_prefix(length);
        }
        out_ += '"';
    }

    std::string_view text_;
    std::size_t at_;
    bool looseQuotes_;
    std::string& out_;
    std::uint32_t repairs_ = 0;
    bool ranOut_ = false;
};

}  // namespace

Repaired repairValue(std::string_view text, std::size_t at, bool moreFollows, std::string& out) {
    const Repaired strict = Rewriter(text, at, false, out).run();
    if (strict.outcome == Outcome::Complete ||
        (strict.outcome == Outcome::Incomplete && moreFollows))
        return strict;
    const Repaired loose = Rewriter(text, at, true, out).run();
    return loose.outcome == Outcome::Complete || moreFollows ? loose : strict;
}

void noteRepairs(ImportNotes& notes, std::uint32_t repairs, std::string_view at) {
    for (std::size_t i = 0; i < kRepairNotes.size(); ++i) {
        if ((repairs >> i & 1U) != 0)
            notes.add(kRepairNotes.at(i).first, kRepairNotes.at(i).second, at);
    }
}

bool isNumber(std::string_view token) {
    std::size_t at = token.starts_with('-') ? 1 : 0;
    const auto digits = [&] {
        const std::size_t first = at;
        while (at < token.size() && isDigit(token[at])) ++at;
        return at - first;
    };
    const auto take = [&](char one, char other) {
        const bool there = at < token.size() && (token[at] == one || token[at] == other);
        at += there ? 1 : 0;
        return there;
    };
    const std::size_t whole = digits();
    if (whole == 0 || (whole > 1 && token[at - whole] == '0')) return false;
    if (take('.', '.') && digits() == 0) return false;
    if (take('e', 'E')) {
        take('+', '-');
        if (digits() == 0) return false;
    }
    return at == token.size();
}

}  // namespace ranklane::json
