#pragma once

#include "widgets/timeline/frame.h"

class QPainter;

namespace ranklane {

/// A rank that is blamed for a collective that it is not in gets an empty box where it should be.
void markAbsence(QPainter& painter, const Frame& frame, const PlacedBand& placed, CollectiveId id);

}  // namespace ranklane
