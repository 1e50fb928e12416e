#pragma once

#include <span>
#include <vector>

#include "core/model/detail.h"

namespace ranklane {

/// Lays a lane's slices out in rows whose slices do not overlap, in O(n log n).
///
/// A slice inside another goes to the row below it; of two with equal times, the earlier in
/// `slices` is the parent. Slices that cross go to overflow rows, never away. GPU annotations get
/// rows of their own beneath all work, so that they push no kernel down.
std::vector<Row> packRows(std::vector<Slice> slices, std::span<const Label> labels);

}  // namespace ranklane
