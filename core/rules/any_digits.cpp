#include "core/rules/any_digits.h"

#include <re2/re2.h>

#include "core/text/strings.h"

namespace ranklane::rules {
namespace {

/// Whether a character, an escape or a class takes some digits and not others.
bool tellsDigitsApart(std::string_view atom) {
    if (std::ranges::none_of(atom, isDigit) && !contains(atom, "-")) return false;
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    const RE2 alone({atom.data(), atom.size()}, options);
    return std::ranges::count_if(std::string_view("0123456789"),
                                 [&](const char& digit) {
                                     return RE2::FullMatch({&digit, 1}, alone);
                                 }) %
               10 !=
           0;
}

}  // namespace

std::optional<std::string> withAnyDigits(std::string_view pattern) {
    static const RE2 kPiece(
        // A group's name or a count, whose digits are no text.
        R"((?s)(\(\?P?<\w+>|\{(?:0|[1-9]\d{0,8})(?:,(?:0|[1-9]\d{0,8})?)?\}|[^\\\[\d({]+|[({]))"
        // Quoted text.
        R"(|\\Q(.*?)(?:\\E|$))"
        // A digit, an escape or a class.
        R"(|(\d|\\(?:[xpP]\{[^}]*\}|x..|[pP].|[0-7]{1,3}|.)|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]))",
        RE2::Latin1);
    std::string widened;
    bool hasChanged = false;
    const auto addAtom = [&](std::string_view atom) {
        const bool isDigitItself = atom.size() == 1 && isDigit(atom.front());
        const bool widens = isDigitItself || tellsDigitsApart(atom);
        widened += widens ? "(?:" + std::string(atom) + "|\\d)" : std::string(atom);
        hasChanged = hasChanged || widens;
    };
    std::string kept;
    std::string quoted;
    std::string atom;
    re2::StringPiece rest(pattern.data(), pattern.size());
    while (RE2::Consume(&rest, kPiece, &kept, &quoted, &atom)) {
        widened += kept;
        for (const char c : quoted) addAtom(RE2::QuoteMeta({&c, 1}));
        if (!atom.empty()) addAtom(atom);
    }
    // Any line passes this, and then meets the rule's own pattern.
    if (!rest.empty()) return "";
    return hasChanged ? std::optional(widened) : std::nullopt;
}

}  // namespace ranklane::rules
