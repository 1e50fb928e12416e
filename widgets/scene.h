#pragma once

#include "core/analysis/search.h"
#include "core/analysis/slice_relations.h"
#include "core/analysis/slice_statistics.h"
#include "core/stored/saved_view.h"

namespace ranklane {

/// A selected slice, with what takes time to find out about it.
struct SelectedSlice {
    SliceRef ref;
    DetailSlot::Pointer detail;
    std::string args;
    Nanos self = 0;
    FlowLinks flows;
    std::vector<SlicePlace> launchChain;

    const Slice& slice() const { return detail->at(ref.place); }
    const Label& label() const { return detail->labelAt(ref.place); }
};

struct Selection {
    std::optional<SelectedSlice> slice;
    /// The call that the slice is, or launched.
    std::optional<CallRef> call;
    CollectiveId collective = kNone;
    /// Whose GPU to describe.
    std::optional<RankSlot> rank;
    const Device* device = nullptr;  ///< Into the Job; null if the rank's usual GPU will do.
};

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
};

}  // namespace ranklane
