#include "widgets/workspace.h"

#include "widgets/timeline/viewport.h"

namespace ranklane {

Workspace::Workspace(QObject* parent)
    : QObject(parent), selecting_(reporter()), aligning_(reporter()) {
    for (const auto signal :
         {&Workspace::studyChanged, &Workspace::lanesChanged, &Workspace::selectionChanged,
          &Workspace::areaChanged, &Workspace::themeChanged}) {
        connect(this, signal, this, &Workspace::sceneChanged);
    }
}

Background::OnFailure Workspace::reporter() {
    return [this](const QString& message) { emit failed(message); };
}

void Workspace::setStudy(StudyPointer study, bool sameJob) {
    selecting_.cancel();
    aligning_.cancel();
    if (!sameJob) emit searchDismissed();
    emit studyLeaving();
    const Scene old =
        std::exchange(scene_, {.study = std::move(study), .colourByName = scene_.colourByName});
    const TimeRange view = scene_.study->view.empty() ? scene_.range : scene_.study->view;
    scene_.range = view;
    if (sameJob) {
        if (old.range != old.study->view && old.range.touches(view))
            scene_.range = keptNear(old.range, view);
        scene_.lanes = old.lanes;
        scene_.scroll = old.scroll;
        scene_.marks = old.marks;
        for (Mark& mark : scene_.marks)
            mark.time += old.study->extent.start - scene_.study->extent.start;
        if (old.study->jobPointer == scene_.study->jobPointer) scene_.selection = old.selection;
    } else {
        history_ = {};
    }
    emit studyChanged();
    emit selectionChanged();
}

void Workspace::setClocks(const ClockChoice& choice) {
    if (study().figures.empty() && study().matching().ofCall.empty()) return;
    aligning_.run(
        [study = scene_.study, choice](const CancelToken&) { return withClocks(*study, choice); },
        [this](StudyPointer aligned) { setStudy(std::move(aligned), true); });
}

SavedView Workspace::savedView() const {
    return {.clocks = study().clockChoice,
            .lanes = scene_.lanes,
            .range = scene_.range.shifted(-study().extent.start),
            .scroll = scene_.scroll,
            .marks = scene_.marks,
            .colourByName = scene_.colourByName};
}

void Workspace::restore(const SavedView& view) {
    scene_.marks = view.marks;
    scene_.colourByName = view.colourByName;
    if (view.range.length() > 0)
        scene_.range = keptNear(view.range.shifted(study().extent.start), study().view);
    setLanes(view.lanes);
    setScroll(view.scroll);
}

void Workspace::moveTo(TimeRange range, ZoomHistory::Move how) {
    if (study().job().empty() || keptNear(range, study().view) == scene_.range) return;
    history_.leave(scene_.range, how);
    showRange(range);
}

void Workspace::showRange(TimeRange range) {
    if (study().job().empty()) return;
    scene_.range = keptNear(range, study().view);
    emit sceneChanged();
}

void Workspace::zoomTo(TimeRange range) {
    // A moment has no length to go by, so it keeps the zoom that it is seen at.
    const Nanos margin = range.length() > 0
                             ? range.length() / 4
                             : std::min(scene_.range.length(), study().view.length() / 20) / 2;
    moveTo({range.start - margin, range.end + margin});
}

void Workspace::fit() {
    moveTo(study().view);
}

void Workspace::setScroll(int scroll) {
    if (std::exchange(scene_.scroll, scroll) != scroll) emit sceneChanged();
}

void Workspace::setLanes(LaneChoices lanes) {
    scene_.lanes = std::move(lanes);
    emit lanesChanged();
}

void Workspace::setColourByName(bool byName) {
    scene_.colourByName = byName;
    emit sceneChanged();
}

void Workspace::setMarks(std::vector<Mark> marks) {
    scene_.marks = std::move(marks);
    emit sceneChanged();
}

void Workspace::setSearch(std::shared_ptr<const SearchResult> search) {
    scene_.search = std::move(search);
    emit sceneChanged();
}

void Workspace::setArea(std::optional<Scope> area) {
    if (!area && !scene_.area) return;
    scene_.area = std::move(area);
    emit areaChanged();
}

void Workspace::selectIn(std::uint32_t trace, Locate locate, Reveal how,
                         std::optional<RankSlot> culprit, std::optional<CallRef> call) {
    selecting_.run(
        [study = scene_.study, trace, locate = std::move(locate)](const CancelToken&) {
            const DetailSlot::Pointer detail = study->job().trace(trace).detail->get();
            const auto place = locate(*detail);
            return place ? selectionOf(*study, {trace, *place}, detail) : Selection();
        },
        [this, how, culprit, call](Selection selection) {
            // Two calls can start in the same nanosecond, so one that was asked for is kept.
            if (call) {
                selection.call = call;
                selection.collective = study().matching().idOf(*call);
            }
            scene_.selection = std::move(selection);
            emit selectionChanged();
            reveal(how, culprit);
        });
}

void Workspace::reveal(Reveal how, std::optional<RankSlot> culprit) {
    const Selection& own = scene_.selection;
    if (how == Reveal::No || !own.slice) return;
    const SliceRef ref = own.slice->ref;
    TimeRange range = study().aligned(ref.trace, ref.place.lane, own.slice->slice().range());
    if (own.collective != kNone && how == Reveal::Zoom &&
        own.slice->label().kind == Kind::Communication) {
        for (const Member& member : study().members(own.collective))
            range.include(study().aligned(member.call));
    }
    const bool tooSmall = range.length() > 0 && range.length() < scene_.range.length() / 400;
    if (how == Reveal::Zoom) {
        zoomTo(range);
    } else if (tooSmall) {
        zoomTo({range.start - 8 * range.length(), range.end + 8 * range.length()});
    } else if (!scene_.range.touches(range)) {
        moveTo(scene_.range.shifted(range.start - scene_.range.start - scene_.range.length() / 3));
    }
    emit revealSlice(ref);
    if (culprit) emit revealRank(*culprit);
}

void Workspace::select(SliceRef slice, Reveal reveal) {
    selectIn(
        slice.trace, [slice](const Detail&) { return std::optional(slice.place); }, reveal);
}

void Workspace::selectAt(std::uint32_t trace, LaneId lane, Nanos start, KindMask kinds,
                         Reveal reveal) {
    selectIn(
        trace, [=](const Detail& detail) { return sliceStartingAt(detail, lane, start, kinds); },
        reveal);
}

void Workspace::selectCall(CallRef call, Reveal reveal, std::optional<RankSlot> culprit) {
    const CollectiveCall own = study().job().call(call);
    selectIn(
        call.trace,
        [own](const Detail& detail) {
            return sliceStartingAt(detail, own.lane, own.start, maskOf(Kind::Communication));
        },
        reveal, culprit, call);
}

void Workspace::selectCollective(CollectiveId id, Reveal reveal) {
    const std::span<const Member> members = study().members(id);
    const auto last = std::ranges::find(
        members, study().figures[id].last.value_or(members.front().slot), &Member::slot);
    selectCall(last->call, reveal);
}

void Workspace::showFinding(const Finding& finding) {
    const auto culprit =
        finding.ranks.empty() ? std::nullopt : study().job().slotOfRank(finding.ranks.front());
    if (finding.collective != kNone) {
        const std::span<const Member> members = study().members(finding.collective);
        const auto own = std::ranges::find(members, culprit.value_or(kNone), &Member::slot);
        selectCall((own != members.end() ? *own : members.front()).call, Reveal::Zoom, culprit);
    } else if (finding.trace != kNone) {
        selectIn(
            finding.trace,
            [lane = finding.lane, start = finding.range.start](const Detail& detail) {
                return sliceStartingAt(detail, lane, start, maskOf(Kind::Fault, Kind::Phase));
            },
            Reveal::Zoom, culprit);
    }
}

void Workspace::selectRank(RankSlot rank, const Device* device) {
    scene_.selection.rank = rank;
    scene_.selection.device = device;
    emit selectionChanged();
}

void Workspace::clearSelection() {
    selecting_.cancel();
    scene_.selection = {};
    emit selectionChanged();
    setArea({});
}

}  // namespace ranklane
