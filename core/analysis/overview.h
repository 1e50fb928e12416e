#pragma once

#include "core/analysis/study.h"

namespace ranklane {

/// Of `parts`, which must lie within `view`.
Overview overviewOf(const Study& study, std::span<const GroupRef> parts, TimeRange view);

}  // namespace ranklane
