#pragma once

#include "core/analysis/study.h"

namespace ranklane {

/// Weighs all findings below into one verdict. Needs all of `study` but its diagnosis.
Diagnosis diagnose(const Study& study);

/// The earliest collective whose members disagree on operation, size or dtype.
std::vector<Finding> findMismatches(const Study& study);
/// From dumps: who everyone is waiting for. `timedOut` says that a log proves the job stuck.
std::vector<Finding> findHangs(const Study& study, bool timedOut);
std::vector<Finding> findStragglers(const Study& study);
/// From logs. Without `blame`, dumps have already named the culprits.
std::vector<Finding> findTimeouts(const Study& study, bool blame);
std::vector<Finding> findSlowPhases(const Study& study);

}  // namespace ranklane
