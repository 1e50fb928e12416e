#pragma once

#include "widgets/timeline/frame.h"
#include "widgets/timeline/label_cache.h"

namespace ranklane {

/// Paints a counter's band. Returns false if some of its blocks were not at hand.
bool paintCounter(QPainter& painter, const Frame& frame, const PlacedBand& placed,
                  LabelCache& labels);

/// "3.2 GiB" or "7.125".
std::string formatCounterValue(const Counter& counter, double value);

}  // namespace ranklane
