#pragma once

#include <map>
#include <string>

#include "core/base/time.h"

namespace ranklane {

/// What the user wants done about clocks.
struct ClockChoice {
    bool automatic = true;
    /// By Job::keyOf a worker, or by JobRank::key for all attempts. These win over estimates.
    std::map<std::string, Nanos> typed;

    bool operator==(const ClockChoice&) const = default;
};

}  // namespace ranklane
