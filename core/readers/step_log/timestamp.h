#pragma once

#include <optional>
#include <string>

#include "core/base/time.h"

namespace ranklane::steplog {

inline constexpr Nanos kDay = 86'400 * kSecond;

struct Timestamp {
    Nanos timeOfDay = 0;
    std::optional<Nanos> midnight;  ///< As epoch time, where the line gives a whole date.
};

/// Finds a line's first timestamp and blanks it out, so that its digits are not read as fields.
/// Takes `2025-03-04 10:11:12,345`, `03/04/2025 10:11:12`, `E0304 10:11:12.345` and `10:11:12`.
std::optional<Timestamp> takeTimestamp(std::string& line);

/// Gives a time of day the date of the line before it, moving on a day at midnight.
class LogClock {
public:
    Nanos resolve(const Timestamp& stamp);

private:
    std::optional<Nanos> last_;
};

}  // namespace ranklane::steplog
