#pragma once

#include "core/analysis/study.h"

namespace ranklane {

/// Every Study holds its own already.
Overview overviewOf(const Study& study);

}  // namespace ranklane
