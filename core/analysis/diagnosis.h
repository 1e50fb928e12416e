#pragma once

#include "core/analysis/study.h"

namespace ranklane {

/// Weighs what the finders report into one verdict. Needs all of `study` but its diagnosis.
Diagnosis diagnose(const Study& study);

}  // namespace ranklane
