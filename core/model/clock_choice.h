#pragma once

#include <map>
#include <string>

#include "core/base/time.h"

namespace ranklane {

/// What the user wants done about clocks.
struct ClockChoice {
    bool automatic = true;
    std::map<std::string, Nanos> typed;  ///< By JobRank::key. These win over estimates.

    bool operator==(const ClockChoice&) const = default;
};

}  // namespace ranklane
