#pragma once

#include <optional>
#include <string>

#include "core/base/time.h"

namespace ranklane::logs {

inline constexpr Nanos kDay = 86'400 * kSecond;

struct Timestamp {
    Nanos timeOfDay = 0;
    /// As epoch time. A date with no year is of 1972, which has a leap day.
    std::optional<Nanos> midnight;
};

/// Finds a line's first timestamp and blanks it out, so that its digits are not read as fields.
/// Takes `2025-03-04 10:11:12,345`, `03/04/2025 10:11:12`, `E0304 10:11:12.345`, `03-04 10:11:12`,
/// `Mar  4 10:11:12` and `10:11:12`.
std::optional<Timestamp> takeTimestamp(std::string& line);

/// Of a date and time that `text` starts with, and its brackets; 0 if it starts with none.
std::size_t lengthOfLeadingStamp(std::string_view text);

/// Gives a stamp the day or the year that it lacks, from the other lines of its file.
class LogClock {
public:
    Nanos resolve(const Timestamp& stamp);
    /// A resolved time, with the day and year that later lines have told.
    Nanos caughtUp(Nanos time) const;
    /// Once all are resolved. With no year, times count from the midnight of `firstDay`.
    Nanos settled(Nanos time) const { return caughtUp(time) - firstMidnight().value_or(0); }
    /// As 100 × month + day, where there are dates but no year.
    std::optional<int> firstDay() const;

private:
    std::optional<Nanos> firstMidnight() const;

    std::optional<Nanos> last_;
    std::optional<Nanos> first_;
    Nanos toDay_ = 0;
    Nanos toYear_ = 0;
};

}  // namespace ranklane::logs
