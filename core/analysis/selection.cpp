#include "core/analysis/selection.h"

namespace ranklane {

Selection selectionOf(const Study& study, SliceRef slice, const DetailSlot::Pointer& detail) {
    const auto [trace, place] = slice;
    const Trace& file = study.job().trace(trace);
    SelectedSlice selected{slice, detail,
                           std::string(ArgsReader(detail->args).text(detail->at(place).args)),
                           selfTime(*detail, place), flowsOf(*detail, place)};
    selected.launchChain = launchChain(*detail, place, selected.flows);
    Selection selection{.rank = study.job().slotOf(trace, place.lane),
                        .device = file.deviceOf(file.processOf(place.lane))};
    // A converted dump's frames start with their call, and stand for it too.
    const bool isCall = selected.label().kind == Kind::Communication || file.isDump;
    const auto callSlice = isCall ? std::optional(place) : launchedCollective(*detail, place);
    const auto call = callSlice && !study.loading
                          ? file.callAt(callSlice->lane, detail->at(*callSlice).start)
                          : std::nullopt;
    if (call) {
        selection.call = CallRef{trace, *call};
        selection.collective = study.matching().idOf(*selection.call);
    }
    selection.slice = std::move(selected);
    return selection;
}

}  // namespace ranklane
