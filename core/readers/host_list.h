#pragma once

#include <string_view>

#include "core/model/attempt.h"

namespace ranklane {

/// Reads a Slurm node list (`gpu-[01-04,07]`) or a hostfile (`gpu-01 slots=8`, `gpu-01:8`, or a
/// line for each rank). Throws ReadError.
HostList parseHostList(std::string_view text);

}  // namespace ranklane
