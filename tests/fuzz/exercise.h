#pragma once

#include <cstdlib>

#include "core/model/job.h"

namespace ranklane::fuzzing {

inline void expect(bool condition) {
    if (!condition) std::abort();
}

/// Takes whatever a parser accepted through the analyses and writers.
void exercise(const Job& job);

}  // namespace ranklane::fuzzing
