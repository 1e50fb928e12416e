#pragma once

#include "core/readers/reader.h"

namespace ranklane {

/// Training logs: step times, other timed lines, loss and throughput, and NCCL watchdog timeouts.
extern const Reader kLogReader;

}  // namespace ranklane
