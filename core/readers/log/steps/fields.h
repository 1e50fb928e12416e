#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/time.h"

namespace ranklane::logs {

/// A number in a line: `iter time (s): 0.812` or `took 812ms`.
struct Field {
    std::string key;        ///< The words before it, in lower case.
    std::size_t keyAt = 0;  ///< Where they start in the line.
    std::size_t numberAt = 0;
    std::size_t numberEnd = 0;
    std::string number;  ///< Without thousands separators.
    std::string unit;    ///< The word after it, in lower case.

    std::vector<std::string_view> words() const;
    /// Of the unit of time that follows the number or stands in the key; else 0.
    Nanos lengthOfUnit() const;
    std::optional<Nanos> durationIn(Nanos length) const;
    std::optional<Nanos> duration() const { return durationIn(lengthOfUnit()); }
};

std::vector<Field> findFields(std::string_view line);

}  // namespace ranklane::logs
