#pragma once

#include "core/model/job.h"
#include "core/stored/saved_view.h"

namespace ranklane::v1 {

/// A view that has `hasFirstKeys`, with the keys that `job` gives its ranks today. Any other view
/// comes back as it is, and so does a key that fits no rank.
SavedView withCurrentKeys(SavedView view, const Job& job);

}  // namespace ranklane::v1
