#include "core/readers/log/steps/fields.h"

#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

constexpr std::string_view kFiller = " \t:=\"'_-/#[{~";
constexpr Nanos kLongestDuration = 365LL * 86'400 * kSecond;

/// Nanoseconds per unit, or 0. "ms/step" counts; "samples/s" does not.
Nanos unitLength(std::string_view unit) {
    if (const std::size_t slash = unit.find('/'); slash != std::string_view::npos) {
        if (!isOneOf(unit.substr(slash + 1), {"it", "iter", "iteration", "step", "batch"}))
            return 0;
        unit = unit.substr(0, slash);
    }
    if (isOneOf(unit, {"s", "sec", "secs", "second", "seconds"})) return kSecond;
    if (isOneOf(unit, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}))
        return kMillisecond;
    if (isOneOf(unit, {"us", "µs", "μs", "usec", "microseconds"})) return kMicrosecond;
    if (isOneOf(unit, {"mins", "min", "minute", "minutes"})) return 60 * kSecond;
    return isOneOf(unit, {"hour", "hours"}) ? 3600 * kSecond : 0;
}

std::size_t skipDigits(std::string_view line, std::size_t at) {
    while (at < line.size() && isDigit(line[at])) ++at;
    return at;
}

std::size_t numberEnd(std::string_view line, std::size_t start) {
    std::size_t at = skipDigits(line, start);
    const bool mayGroup = at - start <= 3;
    while (mayGroup && line.substr(at).starts_with(',') && skipDigits(line, at + 1) == at + 4)
        at += 4;
    if (line.substr(at).starts_with('.') && skipDigits(line, at + 1) > at + 1)
        at = skipDigits(line, at + 1);
    if (at + 2 < line.size() && line[at] == 'e') {
        const std::size_t exponent = at + (line[at + 1] == '-' || line[at + 1] == '+' ? 2 : 1);
        if (skipDigits(line, exponent) > exponent) at = skipDigits(line, exponent);
    }
    return at;
}

/// The end of a "nan" or "inf" that stands for a number, as in `loss: nan`; else `at`.
std::size_t nonFiniteEnd(std::string_view line, std::size_t at) {
    const std::string_view word = line.substr(at, 3);
    if (word != "nan" && word != "inf") return at;
    const std::size_t end = at + (line.substr(at).starts_with("infinity") ? 8 : 3);
    const std::string_view before =
        line.substr(0, line.substr(0, at).find_last_not_of(" \t\"'+-") + 1);
    const bool isWord =
        end < line.size() && (isLetter(line[end]) || isDigit(line[end]) || line[end] == '_');
    const bool followsKey = std::ranges::any_of(
        std::initializer_list<std::string_view>{":", "=", "(", "loss", "norm", "ppl"},
        [&](std::string_view key) { return before.ends_with(key); });
    return followsKey && !isWord && !isLetter(line[at - 1]) ? end : at;
}

std::string_view unitAfter(std::string_view line, std::size_t at) {
    if (line.substr(at).starts_with(' ')) ++at;
    if (line.substr(at).starts_with("(s)") || line.substr(at).starts_with("(ms)")) ++at;
    std::size_t end = at;
    while (end < line.size() && (isLetter(line[end]) || line[end] == '/' ||
                                 static_cast<unsigned char>(line[end]) >= 0x80))
        ++end;
    // A word before ':' or '=' is the next field's key, as in "loss 3.1 min: 2".
    const bool isKey =
        end < line.size() && (line[end] == ':' || line[end] == '=' || line[end] == '_');
    return isKey ? std::string_view() : line.substr(at, end - at);
}

/// As the 96 of `test_96_acc: 0.5`, and the 0 of `loss_bbox_0: 1.2`.
bool isInsideName(std::string_view line, std::size_t at, std::size_t end) {
    const std::string_view before = line.substr(0, at);
    const std::string_view after = line.substr(end);
    if (!before.ends_with('_') ||
        std::ranges::any_of(
            std::initializer_list<std::string_view>{"step_", "iter_", "epoch_", "rank_"},
            [&](std::string_view word) { return before.ends_with(word); }))
        return false;
    return (after.size() > 1 && after[0] == '_' && isLetter(after[1])) || after.starts_with(':') ||
           after.starts_with('=') || after.starts_with("\":") || after.starts_with("':");
}

/// Narrows [first, last) to the words of the key: back to the last separator, without filler.
std::pair<std::size_t, std::size_t> keyBounds(std::string_view line, std::size_t first,
                                              std::size_t last) {
    // Python prints a number of NumPy or PyTorch inside the name of its type.
    if (line.substr(0, last).ends_with('(')) {
        for (const std::string_view type : {"tensor(", "np.float32(", "np.float64("})
            last -= line.substr(first, last - first).ends_with(type) ? type.size() : 0;
    }
    while (last > first && contains(kFiller, line.substr(last - 1, 1))) --last;
    for (std::size_t at = last; at-- > first;) {
        const bool closesUnit = line[at] == ']' && at + 1 == last;
        if ((contains("|,;:]\t", line.substr(at, 1)) && !closesUnit) ||
            line.substr(at, 2) == "- ") {
            first = at + 1;
            break;
        }
    }
    while (first < last && contains(kFiller, line.substr(first, 1))) ++first;
    return {first, last};
}

}  // namespace

std::vector<std::string_view> Field::words() const {
    return split(key, " _.()[]\"'-");
}

Nanos Field::lengthOfUnit() const {
    // An "m" is as often millions.
    Nanos length = unit == "m" && contains(key, "time") ? 60 * kSecond : unitLength(unit);
    const std::vector<std::string_view> all =
        length == 0 ? words() : std::vector<std::string_view>();
    const bool isRate =
        all.size() >= 2 && (all[all.size() - 2] == "per" || all[all.size() - 2].ends_with('/'));
    if (length == 0 && !all.empty() && !isRate && all.back() != "min")
        length = unitLength(all.back());
    if (length == 0 && all.size() >= 2 && all[all.size() - 2] == "per" && all.size() >= 3 &&
        unitLength(all.back()) == 0) {
        length = unitLength(all[all.size() - 3]);  // "sec per step"
    }
    return length;
}

std::optional<Nanos> Field::durationIn(Nanos length) const {
    if (length == 0) return std::nullopt;
    int scale = 0;
    for (; length % 1000 == 0; length /= 1000) scale += 3;
    for (; length % 10 == 0; length /= 10) ++scale;
    const auto value = parseScaled(number, scale);
    if (!value || *value < 0 || *value > kLongestDuration || *value * length > kLongestDuration)
        return std::nullopt;
    return *value * length;
}

std::vector<Field> findFields(std::string_view line) {
    const std::string lower = lowercase(line);
    line = lower;
    std::vector<Field> fields;
    fields.reserve(8);
    std::size_t keyFrom = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (!isDigit(line[at]) && line[at] != 'n' && line[at] != 'i') continue;
        const std::size_t end = isDigit(line[at]) ? numberEnd(line, at) : nonFiniteEnd(line, at);
        if (end == at) continue;
        const std::string_view before = line.substr(0, at);
        const bool insideWord = at > 0 && (isLetter(line[at - 1]) || line[at - 1] == '.') &&
                                !before.ends_with("step") && !before.ends_with("iter") &&
                                !before.ends_with("rank");
        if (!insideWord && !isInsideName(line, at, end)) {
            const bool negative =
                before.ends_with('-') && (at < 2 || contains(" :=('\"", line.substr(at - 2, 1)));
            const auto [first, last] = keyBounds(line, keyFrom, at);
            const std::string_view unit = unitAfter(line, end);
            Field field{std::string(line.substr(first, last - first)),
                        first,
                        at,
                        end,
                        (negative ? "-" : "") + std::string(line.substr(at, end - at)),
                        std::string(unit)};
            std::erase(field.number, ',');
            fields.push_back(std::move(field));
            keyFrom = unitLength(unit) != 0
                          ? static_cast<std::size_t>(unit.data() - line.data()) + unit.size()
                          : end;
        }
        at = end - 1;
    }
    return fields;
}

}  // namespace ranklane::logs
