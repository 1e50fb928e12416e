#pragma once

#include "widgets/timeline/frame.h"

namespace ranklane {

/// Plain text about what lies under a point. Empty if nothing does.
std::string hoverText(const Frame& frame, QPoint point);

/// "449 µs", or why there is no duration.
std::string describeDuration(const Slice& slice, const Label& label, bool exactly);

}  // namespace ranklane
