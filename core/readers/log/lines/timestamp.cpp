#include "core/readers/log/lines/timestamp.h"

#include <array>
#include <chrono>

#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

/// In `pattern`, 'd' stands for a digit and '-' for any separator of a date.
[[gnu::always_inline]] inline bool fits(std::string_view text, std::string_view pattern) {
    if (text.size() < pattern.size()) return false;
#pragma GCC unroll 10
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const bool isLike = pattern[i] == 'd'
                                ? isDigit(text[i])
                                : text[i] == pattern[i] ||
                                      (pattern[i] == '-' && (text[i] == '/' || text[i] == '.'));
        if (!isLike) return false;
    }
    return true;
}

[[gnu::always_inline]] inline bool endsLike(std::string_view text, std::string_view pattern) {
    const std::size_t at = text.size() - pattern.size();
    return text.size() >= pattern.size() && fits(text.substr(at), pattern) &&
           (at == 0 || !isDigit(text[at - 1]));
}

/// They must lie within `text`.
[[gnu::always_inline]] inline int digits(std::string_view text, std::size_t at, std::size_t count) {
    int value = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i)
        value = isDigit(text[at + i]) ? value * 10 + (text[at + i] - '0') : value;
    return value;
}

std::optional<Nanos> midnightOf(int yearNumber, int monthNumber, int dayNumber) {
    using namespace std::chrono;
    const year_month_day civil{year(yearNumber), month(static_cast<unsigned>(monthNumber)),
                               day(static_cast<unsigned>(dayNumber))};
    if (!civil.ok() || (yearNumber != 1972 && (yearNumber < 1990 || yearNumber > 2090)))
        return std::nullopt;
    return sys_days(civil).time_since_epoch().count() * kDay;
}

/// A log's lines mostly have the date of the one before.
std::optional<Nanos> midnightOfIsoDate(std::string_view date) {
    thread_local std::array<char, 10> last{};
    thread_local std::optional<Nanos> midnight;
    if (!standsAt(date, 0, {last.data(), last.size()})) {
        date.copy(last.data(), last.size());
        midnight = midnightOf(digits(date, 0, 4), digits(date, 5, 2), digits(date, 8, 2));
    }
    return midnight;
}

/// Takes "Tue Mar  4" off the end of `before`, and a year off what follows the time.
void takeNamedDate(std::string_view before, std::string_view text, Timestamp& stamp) {
    constexpr std::string_view kMonths = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ";
    if (before.size() < 6 || !isDigit(before.back())) return;
    const std::string_view date = before.substr(before.size() - 6);
    const std::size_t month = kMonths.find(date.substr(0, 4));
    if (month % 4 != 0) return;
    // `date` puts the zone's name between them.
    const std::size_t yearAt = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ ", stamp.end);
    const bool hasYear = yearAt <= stamp.end + 6 && yearAt > stamp.end &&
                         fits(text.substr(yearAt), "20dd") && !fits(text.substr(yearAt), "ddddd");
    stamp.midnight = midnightOf(hasYear ? digits(text, yearAt, 4) : 1972,
                                static_cast<int>(month / 4) + 1, digits(date, 4, 2));
    if (hasYear) stamp.end = yearAt + 4;
    stamp.first = before.size() - 6;
    if (stamp.first >= 4 &&
        contains("Mon Tue Wed Thu Fri Sat Sun ", text.substr(stamp.first - 4, 4)))
        stamp.first -= 4;
}

void takeDate(std::string_view text, Timestamp& stamp) {
    if (stamp.first == 0 || !isAmong(text[stamp.first - 1], " T_-:")) return;
    const std::string_view before = text.substr(0, stamp.first - 1);
    const auto take = [&](std::size_t size) {
        return before.substr(stamp.first = before.size() - size);
    };
    if (endsLike(before, "dddd-dd-dd")) {
        stamp.midnight = midnightOfIsoDate(take(10));
    } else if (endsLike(before, "dd-dd-dddd")) {
        const std::string_view date = take(10);
        stamp.dayFirstMidnight =
            midnightOf(digits(date, 6, 4), digits(date, 3, 2), digits(date, 0, 2));
        if (date[2] != '.')
            stamp.midnight = midnightOf(digits(date, 6, 4), digits(date, 0, 2), digits(date, 3, 2));
        if (!stamp.midnight) stamp.midnight = stamp.dayFirstMidnight;
    } else if (endsLike(before, "dd-dd-dd")) {
        take(8);
    } else if (endsLike(before, "dd-dd") && before[before.size() - 3] != '.') {
        const std::string_view date = take(5);
        stamp.midnight = midnightOf(1972, digits(date, 0, 2), digits(date, 3, 2));
    } else if (const std::size_t size = endsLike(before, "dddd") ? 4 : 3;
               endsLike(before, std::string_view("dddd", size)) && before.size() > size &&
               isAmong(before[before.size() - size - 1], "IWEF")) {
        // glog's level and day. PyTorch leaves out the month's zero.
        const std::string_view date = take(size + 1);
        stamp.midnight = midnightOf(1972, digits(date, 1, size - 2), digits(date, size - 1, 2));
    } else {
        takeNamedDate(before, text, stamp);
    }
}

void takeFraction(std::string_view text, Timestamp& stamp) {
    if (!fits(text.substr(stamp.end), ".d") && !fits(text.substr(stamp.end), ",ddd")) return;
    Nanos unit = kSecond;
    Nanos fraction = 0;
    std::size_t at = stamp.end + 1;
    for (; at < text.size() && isDigit(text[at]); ++at) fraction += (text[at] - '0') * (unit /= 10);
    stamp.timeOfDay += fraction;
    stamp.end = at;
}

void takeSuffix(std::string_view text, Timestamp& stamp) {
    const std::string_view rest = text.substr(stamp.end);
    const std::string_view zone = rest.substr(standsAt(rest, 0, " ") ? 1 : 0);
    if (zone.empty() || !isAmong(zone.front(), "APZUG+-")) return;
    const auto isWord = [&](std::string_view word) {
        return rest.starts_with(word) &&
               (rest.size() == word.size() || !isLetter(rest[word.size()]));
    };
    if (isWord(" AM") || isWord(" PM")) {
        if (stamp.timeOfDay < 13 * kHour)
            stamp.timeOfDay = stamp.timeOfDay % (12 * kHour) + (rest[1] == 'P' ? 12 * kHour : 0);
        stamp.end += 3;
    } else if (isWord("Z") || isWord(" UTC") || isWord(" GMT")) {
        stamp.offset = 0;
        stamp.end += rest[0] == 'Z' ? 1 : 4;
    } else {
        const std::size_t size =
            fits(zone.substr(std::min<std::size_t>(1, zone.size())), "dd:dd") ? 6 : 5;
        if ((!zone.starts_with('+') && !zone.starts_with('-')) ||
            (size == 5 && !fits(zone.substr(1), "dddd")) || digits(zone, 1, 2) > 14 ||
            digits(zone, size - 2, 2) % 15 != 0 || fits(zone.substr(size), "d"))
            return;
        stamp.offset = (zone[0] == '-' ? -1 : 1) *
                       (digits(zone, 1, 2) * kHour + digits(zone, size - 2, 2) * kMinute);
        stamp.end += rest.size() - zone.size() + size;
    }
}

/// "eta: 01:23:45" and a progress bar's "[00:01:05<" are no times of day.
bool isDuration(std::string_view text, const Timestamp& stamp) {
    const std::size_t size = std::min<std::size_t>(stamp.first, 12);
    return text.substr(stamp.end).starts_with('<') ||
           containsAny(lowercase(text.substr(stamp.first - size, size)),
                       {"eta", "remain", "left", "<", "elapsed", "time", "took", "cost", "/"});
}

}  // namespace

std::optional<Timestamp> findTimestamp(std::string_view text) {
    for (std::size_t colon = text.find(':', 2); colon != std::string_view::npos;
         colon = text.find(':', colon + 1)) {
        const std::size_t first = colon - 2;
        if (!fits(text.substr(first), "dd:dd:dd") || (first > 0 && isDigit(text[first - 1])))
            continue;
        const int hours = digits(text, first, 2);
        const int minutes = digits(text, first + 3, 2);
        const int seconds = digits(text, first + 6, 2);
        if (hours > 23 || minutes > 59 || seconds > 60) continue;
        Timestamp stamp{.timeOfDay = hours * kHour + minutes * kMinute + seconds * kSecond,
                        .first = first,
                        .end = first + 8};
        takeFraction(text, stamp);
        takeSuffix(text, stamp);
        takeDate(text, stamp);
        if (stamp.first < first || !isDuration(text, stamp)) return stamp;
    }
    return std::nullopt;
}

}  // namespace ranklane::logs
