#pragma once

#include "core/analysis/replay/explanation.h"
#include "core/analysis/search.h"
#include "core/analysis/selection.h"
#include "core/analysis/slice_statistics.h"
#include "core/stored/saved_view.h"

namespace ranklane {

/// Everything that decides what the timeline shows. A copy can be painted on any thread.
struct Scene {
    StudyPointer study = std::make_shared<Study>();
    TimeRange range{0, kSecond};  ///< Aligned.
    LaneChoices lanes;
    int scroll = 0;
    bool colourByName = false;
    Selection selection;
    std::optional<Scope> area;
    std::vector<Mark> marks;
    std::shared_ptr<const SearchResult> search;
    std::size_t periodIndex = 0;     ///< Into Study::periods.
    ExplanationPointer explanation;  ///< Null until it has been worked out.
    bool showsPath = false;
    /// A what-if that is drawn below each rank's recorded rows, if any.
    std::shared_ptr<const ReplayedLanes> replayed;

    /// What `range` stays within.
    const Period& period() const { return study->periods[periodIndex]; }
};

}  // namespace ranklane
