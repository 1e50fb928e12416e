#pragma once

#include "core/readers/reader.h"

namespace ranklane {

/// PyTorch's Flight Recorder dumps, as pickles and as JSON.
extern const Reader kRecorderReader;

}  // namespace ranklane
