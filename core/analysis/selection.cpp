#include "core/analysis/selection.h"

namespace ranklane {

Selection selectionOf(const Study& study, std::uint32_t trace, const PlacedSlice& placed,
                      DetailReader& detail) {
    const SlicePlace place = placed.place;
    const Trace& file = study.job().trace(trace);
    SelectedSlice selected{{trace, place},           placed.slice,
                           detail.detail().labels,   std::string(detail.args(placed.slice.args)),
                           selfTime(detail, placed), flowsOf(detail, placed)};
    selected.launchChain = launchChain(detail, placed, selected.flows);
    Selection selection{.rank = study.job().slotOf(trace, place.lane),
                        .device = file.deviceOf(file.processOf(place.lane))};
    // A converted dump's frames start with their call, and stand for it too.
    const bool isCall = selected.label().kind == Kind::Communication || file.isDump;
    const auto callSlice = isCall ? std::optional(placed) : launchedCollective(detail, placed);
    const auto call = callSlice && !study.loading
                          ? file.callAt(callSlice->place.lane, callSlice->slice.start)
                          : std::nullopt;
    if (call) {
        selection.call = CallRef{trace, *call};
        selection.collective = study.matching().idOf(*selection.call);
    }
    selection.slice = std::move(selected);
    return selection;
}

}  // namespace ranklane
