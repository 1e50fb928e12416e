#include "widgets/timeline/detail_keeper.h"

namespace ranklane {

const Detail* DetailKeeper::find(std::uint32_t trace) {
    const auto [entry, isNew] = held_.try_emplace(trace);
    if (isNew) entry->second = workspace_.study().job().trace(trace).detail->resident();
    if (isNew && !entry->second) entry->second = previous_[trace];
    return entry->second.get();
}

void DetailKeeper::endFrame() {
    previous_.clear();
    std::vector<std::uint32_t> missing;
    for (const auto& [trace, detail] : held_) {
        if (!detail) missing.push_back(trace);
    }
    if (missing.empty() || fetching_.busy()) return;
    fetching_.run(
        [study = workspace_.scene().study, missing](const CancelToken& token) {
            Details fetched;
            for (const std::uint32_t trace : missing) {
                token.check();
                fetched[trace] = study->job().trace(trace).detail->get();
            }
            return fetched;
        },
        [this](const Details& fetched) {
            for (const auto& [trace, detail] : fetched) held_[trace] = detail;
            onFetched_();
        });
}

void DetailKeeper::clear() {
    fetching_.cancel();
    held_.clear();
}

}  // namespace ranklane
