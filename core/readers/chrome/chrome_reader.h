#pragma once

#include "core/readers/reader.h"

namespace ranklane {

/// Chrome Trace Event JSON, with its Kineto, Horovod and converted Flight Recorder dialects.
extern const Reader kChromeReader;

}  // namespace ranklane
