#pragma once

#include "core/analysis/bandwidth_curves.h"  // IWYU pragma: export
#include "core/analysis/study.h"

namespace ranklane {

/// How busy the whole job is, over Study::view in equal buckets, by Activity::Channel. The tallest
/// stack of the three is 1.
using Overview = std::vector<std::array<float, 3>>;
Overview overviewOf(const Study& study);

}  // namespace ranklane
