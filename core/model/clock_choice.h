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
    /// Moves every attempt to the start of the first, so that unrelated runs can be compared.
    bool lineUpStarts = false;

    bool operator==(const ClockChoice&) const = default;
};

}  // namespace ranklane
