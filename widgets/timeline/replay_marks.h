#pragma once

#include "widgets/timeline/frame.h"

class QPainter;

namespace ranklane {

/// Over the ranks among `bands`: where a GPU waits for its host, the critical path, and a replay.
void paintReplayMarks(QPainter& painter, const Frame& frame, const std::vector<PlacedBand>& bands);

}  // namespace ranklane
