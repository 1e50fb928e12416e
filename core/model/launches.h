#pragma once

#include <map>

#include "core/model/block.h"
#include "core/model/slice.h"

namespace ranklane {

/// How a piece of GPU work came to be. Times are as recorded.
struct Launch {
    /// The host's call. Its lane is kNone where none was recorded; the time is then the best guess.
    SlicePlace call{kNone, 0, 0};
    Nanos time = 0;
};

/// The launch of each slice in a GPU's rows. It follows from the detail, and is worked out at most
/// once a trace, by LaunchReader.
struct LaunchTable {
    std::mutex mutex;
    bool bound = false;
    /// By lane and row: ByteBlocks of Launch, parallel to the row's blocks. A row in which no
    /// launch was recorded has none.
    std::map<std::pair<LaneId, std::uint32_t>, std::vector<BlockPointer>> rows;
};

}  // namespace ranklane
