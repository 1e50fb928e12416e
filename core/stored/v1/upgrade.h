#pragma once

#include "core/model/trace.h"

namespace ranklane::stored::v1 {

/// Fills in what today's model has as fields, and version 1 had only as notes and names.
void upgrade(Trace& trace, std::vector<Label>& labels);

}  // namespace ranklane::stored::v1
