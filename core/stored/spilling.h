#pragma once

#include "core/model/block.h"

namespace ranklane::stored {

/// Writes blocks to a SpillFile, which is made on first use and goes with the last block in it.
BlockCache::Spill spillToCacheFolder();

}  // namespace ranklane::stored
