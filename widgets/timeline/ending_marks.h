#pragma once

#include "widgets/timeline/frame.h"
#include "widgets/timeline/label_cache.h"

namespace ranklane {

/// Marks and names, on a rank's summary row, how each of its processes ended.
void markEndings(QPainter& painter, const Frame& frame, const PlacedBand& placed,
                 LabelCache& labels);
/// The aligned time of the first error behind the verdict, if it is a crash.
std::optional<Nanos> timeOfFirstError(const Study& study);

}  // namespace ranklane
