#pragma once

#include "core/readers/reader.h"

namespace ranklane {

/// Nsight Systems' SQLite exports. For its closed `.nsys-rep` format, it says how to export.
extern const Reader kNsightReader;

}  // namespace ranklane
