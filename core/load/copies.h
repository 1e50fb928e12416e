#pragma once

#include "core/model/job.h"

namespace ranklane {

/// Moves each trace that repeats another's content, such as a backup or the index of a file that is
/// there too, from `traces` to `skipped`. Dumps of different ranks can be equal, and they are told
/// apart only by their names; so those stay, unless the rank that one claims has another dump.
void dropCopies(std::vector<std::shared_ptr<const Trace>>& traces,
                std::vector<PathProblem>& skipped);

}  // namespace ranklane
