#include "core/readers/log/timestamp.h"

#include <chrono>

#include "core/text/strings.h"

namespace ranklane::logs {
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

constexpr Nanos kYearless = 730 * kDay;  ///< The start of 1972.

/// `before` ends just before the time, with glog's "E0304 " or "E304 ", "03-04 " or "Mar  4 ".
/// `after` may begin with the year.
std::optional<Nanos> midnightNear(std::string_view before, std::string_view after) {
    using namespace std::chrono;
    constexpr std::string_view kMonths = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ";
    const auto last = [&](std::size_t count) {
        return before.substr(before.size() - std::min(count, before.size()));
    };
    int monthNumber = 0;
    for (const std::size_t size : {5, 6}) {
        const std::string_view tag = last(size);
        if (tag.size() == size && contains("IWEF", tag.substr(0, 1)) &&
            matches(tag.substr(size - 4), "ddd "))
            monthNumber = digits(tag, 1, size - 4);
    }
    if (matches(last(7), " dd-dd ") || matches(last(7), "[dd-dd "))
        monthNumber = digits(last(7), 1, 2);
    const std::size_t named =
        last(7).size() == 7 ? kMonths.find(last(7).substr(0, 4)) : std::string_view::npos;
    if (named % 4 == 0) monthNumber = static_cast<int>(named / 4) + 1;
    const int dayNumber = parseNumber<int>(trimmed(last(3))).value_or(0);
    const int stated = named % 4 == 0 && matches(after, " dddd") ? digits(after, 1, 4) : 0;
    const year_month_day civil{year(stated >= 1990 && stated <= 2090 ? stated : 1972),
                               month(static_cast<unsigned>(monthNumber)),
                               day(static_cast<unsigned>(dayNumber))};
    return civil.ok() ? std::optional(sys_days(civil).time_since_epoch().count() * kDay)
                      : std::nullopt;
}

/// The day and month of `time`, in the year that brings it nearest to `near`.
Nanos inYearOf(Nanos time, Nanos near) {
    using namespace std::chrono;
    const year_month_day own{sys_days(days(time / kDay))};
    const year around = year_month_day(sys_days(days(near / kDay))).year();
    std::optional<Nanos> best;
    for (const year each : {around, around - years(1), around + years(1)}) {
        const Nanos moved =
            sys_days(each / own.month() / own.day()).time_since_epoch().count() * kDay +
            time % kDay;
        if (isValidTime(moved + 2 * kDay) &&
            (!best || std::abs(moved - near) < std::abs(*best - near)))
            best = moved;
    }
    return best.value_or(near);
}

/// 0 for a time with no date, 1 with no year, and 2 with both.
int completenessOf(Nanos time) {
    if (time >= kEarliestWallClock) return 2;
    return time >= kYearless / 2 ? 1 : 0;
}

}  // namespace

std::size_t lengthOfLeadingStamp(std::string_view text) {
    // mpirun's is "Tue Mar  4 10:11:12 2025".
    if (text.size() > 24 && text[24] == '[' && matches(text.substr(10), " dd:dd:dd dddd"))
        return 24;
    std::size_t at = text.starts_with('[') ? 1 : 0;
    if (!matches(text.substr(at), "dddd-dd-dd") || text.size() < at + 16 ||
        !matches(text.substr(at + 11), "dd:dd"))
        return 0;
    at = std::min(text.find_first_not_of("0123456789:.,+-Z", at + 16), text.size());
    return at + (text.starts_with('[') && text.substr(at, 1) == "]" ? 1 : 0);
}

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
        if (stamp.midnight)
            first -= 11;
        else
            stamp.midnight = midnightNear(text.substr(0, first), text.substr(end));
        line.replace(first, end - first, "|");
        return stamp;
    }
    return std::nullopt;
}

Nanos LogClock::resolve(const Timestamp& stamp) {
    Nanos time = stamp.midnight.value_or(0) + stamp.timeOfDay;
    // The nearest time of that hour, though rather a day later than much earlier.
    const auto afterLast = [&] {
        const Nanos sameDay = *last_ / kDay * kDay + time % kDay;
        return sameDay < *last_ - kDay / 2 && sameDay < kMaxTime - 2 * kDay ? sameDay + kDay
                                                                            : sameDay;
    };
    if (last_ && !stamp.midnight) {
        time = afterLast();
    } else if (last_ && completenessOf(*last_) == 0) {
        toDay_ = time - afterLast();
    } else if (last_ && completenessOf(time) == 1) {
        time = inYearOf(time, *last_);
    } else if (last_ && completenessOf(*last_) == 1) {
        toYear_ = inYearOf(*last_, time) - *last_;
    }
    if (!first_) first_ = time;
    last_ = time;
    return time;
}

Nanos LogClock::caughtUp(Nanos time) const {
    if (completenessOf(time) == 0) time += toDay_;
    return completenessOf(time) == 1 ? time + toYear_ : time;
}

std::optional<Nanos> LogClock::firstMidnight() const {
    if (!last_ || completenessOf(*last_) != 1) return std::nullopt;
    return caughtUp(*first_) / kDay * kDay;
}

std::optional<int> LogClock::firstDay() const {
    using namespace std::chrono;
    const std::optional<Nanos> midnight = firstMidnight();
    if (!midnight) return std::nullopt;
    const year_month_day civil{sys_days(days(*midnight / kDay))};
    return static_cast<int>(100 * static_cast<unsigned>(civil.month()) +
                            static_cast<unsigned>(civil.day()));
}

}  // namespace ranklane::logs
