#pragma once

#include "core/readers/reader.h"

namespace ranklane {

/// A job's output, and stack dumps: steps, failures, who ran where, and the text itself.
extern const Reader kLogReader;
/// The same, as JSON: torchrun's error.json and `py-spy dump --json`.
extern const Reader kJsonLogReader;

}  // namespace ranklane
