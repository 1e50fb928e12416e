#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ranklane::rules {

/// Widens a valid RE2 pattern, so that it takes any digit wherever it took some. It then matches
/// all twins of a line or none (see digit_twins.h). Empty if the pattern does that already.
std::optional<std::string> withAnyDigits(std::string_view pattern);

}  // namespace ranklane::rules
