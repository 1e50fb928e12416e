#include "widgets/workspace.h"

namespace ranklane {

void Workspace::startExplaining() {
    explaining_.cancel();
    replaying_.cancel();
    placeOnPath_.reset();
    if (study().loading || study().job().empty()) return;
    explaining_.run(
        [study = scene_.study](const CancelToken& token) { return explain(*study, token); },
        [this](ExplanationPointer explanation) {
            scene_.explanation = std::move(explanation);
            emit explanationChanged();
        });
}

void Workspace::showCause(const Cause& cause) {
    if (cause.slice) return select(*cause.slice, Reveal::Zoom);
    // A gap has no slice.
    openRankAround(study().job().workers()[cause.worker].slot, cause.range);
}

void Workspace::openRankAround(RankSlot slot, TimeRange range) {
    LaneChoices lanes = scene_.lanes;
    lanes.expanded[study().job().ranks()[slot].key] = true;
    setLanes(std::move(lanes));
    zoomTo(range);
    emit revealRank(slot);
}

void Workspace::setShowsPath(bool shows) {
    scene_.showsPath = shows;
    emit colouringChanged();
}

void Workspace::walkPath(bool forward) {
    if (!scene_.explanation || scene_.explanation->path.stretches.empty()) return;
    const std::vector<CriticalPath::Stretch>& all = scene_.explanation->path.stretches;
    if (placeOnPath_ && all[*placeOnPath_].range.touches(scene_.range)) {
        placeOnPath_ = (*placeOnPath_ + (forward ? 1 : all.size() - 1)) % all.size();
    } else {
        const auto inView = std::ranges::lower_bound(
            all, scene_.range.start, {},
            [](const CriticalPath::Stretch& each) { return each.range.end; });
        placeOnPath_ = std::min(static_cast<std::size_t>(inView - all.begin()), all.size() - 1);
    }
    const CriticalPath::Stretch& stretch = all[*placeOnPath_];
    const RankSlot slot = study().job().workers()[stretch.worker].slot;
    setShowsPath(true);
    zoomTo(stretch.range);
    selectRank(slot, nullptr);
    emit revealRank(slot);
}

void Workspace::showReplay(std::shared_ptr<const replay::Change> change) {
    const auto present = [this](std::shared_ptr<const ReplayedLanes> lanes) {
        scene_.replayed = std::move(lanes);
        emit lanesChanged();
    };
    replaying_.cancel();
    if (!change || !scene_.explanation) return present(nullptr);
    replaying_.run(
        [graph = scene_.explanation->graph, change = std::move(change)](const CancelToken&) {
            return std::make_shared<const ReplayedLanes>(layOutReplay(*graph, *change));
        },
        present);
}

}  // namespace ranklane
