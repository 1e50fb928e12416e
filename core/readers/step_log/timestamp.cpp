#include "core/readers/step_log/timestamp.h"

#include <chrono>

#include "core/text/strings.h"

namespace ranklane::steplog {
namespace {

/// In `pattern`, 'd' stands for a digit and '-' for any separator of a date.
bool matches(std::string_view text, std::string_view pattern) {
    if (text.size() < pattern.size()) return false;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const bool fits = pattern[i] == 'd'
                              ? isDigit(text[i])
                              : text[i] == pattern[i] ||
                                    (pattern[i] == '-' && (text[i] == '/' || text[i] == '.'));
        if (!fits) return false;
    }
    return true;
}

int digits(std::string_view text, std::size_t at, std::size_t count) {
    return parseNumber<int>(text.substr(at, count)).value_or(0);
}

std::optional<Nanos> midnightOf(std::string_view date) {
    using namespace std::chrono;
    const bool yearFirst = matches(date, "dddd-dd-dd");
    if (!yearFirst && !matches(date, "dd-dd-dddd")) return std::nullopt;
    const int yearNumber = digits(date, yearFirst ? 0 : 6, 4);
    auto monthNumber = static_cast<unsigned>(digits(date, yearFirst ? 5 : 0, 2));
    auto dayNumber = static_cast<unsigned>(digits(date, yearFirst ? 8 : 3, 2));
    if (!yearFirst && (monthNumber > 12 || date[2] == '.')) std::swap(monthNumber, dayNumber);
    const year_month_day civil{year(yearNumber), month(monthNumber), day(dayNumber)};
    if (!civil.ok() || yearNumber < 1990 || yearNumber > 2090) return std::nullopt;
    return sys_days(civil).time_since_epoch().count() * kDay;
}

}  // namespace

std::optional<Timestamp> takeTimestamp(std::string& line) {
    const std::string_view text = line;
    for (std::size_t colon = text.find(':', 2); colon != std::string_view::npos;
         colon = text.find(':', colon + 1)) {
        std::size_t first = colon - 2;
        if (!matches(text.substr(first), "dd:dd:dd") || (first > 0 && isDigit(text[first - 1])))
            continue;
        const int hours = digits(text, first, 2);
        const int minutes = digits(text, first + 3, 2);
        const int seconds = digits(text, first + 6, 2);
        if (hours > 23 || minutes > 59 || seconds > 60) continue;
        Timestamp stamp{(hours * 3600 + minutes * 60 + seconds) * kSecond};
        std::size_t end = first + 8;
        if (matches(text.substr(end), ".d") || matches(text.substr(end), ",ddd")) {
            const std::size_t point = end++;
            while (end < text.size() && isDigit(text[end])) ++end;
            stamp.timeOfDay +=
                parseScaled("." + std::string(text.substr(point + 1, end - point - 1)), 9)
                    .value_or(0);
        }
        if (first >= 11) stamp.midnight = midnightOf(text.substr(first - 11, 10));
        // "eta: 01:23:45" and a progress bar's "[00:01:05<" are durations, not times of day.
        const std::string before = lowercase(text.substr(first - std::min<std::size_t>(first, 12),
                                                         std::min<std::size_t>(first, 12)));
        if (!stamp.midnight && (containsAny(before, {"eta", "remain", "left", "<"}) ||
                                text.substr(end).starts_with('<')))
            continue;
        if (stamp.midnight) first -= 11;
        line.replace(first, end - first, "|");
        return stamp;
    }
    return std::nullopt;
}

Nanos LogClock::resolve(const Timestamp& stamp) {
    Nanos time = stamp.midnight.value_or(0) + stamp.timeOfDay;
    if (!stamp.midnight && last_) {
        time += *last_ / kDay * kDay;
        if (time < *last_ - kDay / 2 && time < kMaxTime - 2 * kDay) time += kDay;
    }
    last_ = time;
    return time;
}

}  // namespace ranklane::steplog
