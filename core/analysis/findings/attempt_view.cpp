#include "core/analysis/findings/attempt_view.h"

namespace ranklane {

std::vector<const Logged*> AttemptView::unsurvived(std::initializer_list<EventKind> kinds) const {
    std::vector<const Logged*> found;
    for (const Logged& each : logged) {
        if (std::ranges::count(kinds, each.kind) > 0 && !each->wasSurvived) found.push_back(&each);
    }
    return found;
}

std::vector<const Logged*> AttemptView::all(EventKind kind) const {
    std::vector<const Logged*> found;
    for (const Logged& each : logged) {
        if (each.kind == kind) found.push_back(&each);
    }
    return found;
}

std::optional<std::int64_t> AttemptView::lastStep() const {
    std::optional<std::int64_t> last;
    for (const LogSection* section : attempt().sections) last = std::max(last, section->lastStep);
    for (const std::uint32_t t : attempt().traces) {
        // An index of an earlier release has no sections.
        const Trace& log = job().trace(t);
        if (log.pages.empty() || !log.sections.empty()) continue;
        for (const Step& step : log.steps) {
            if (job().attemptOf(job().partOf(t, step.lane)) == id)
                last = std::max(last, std::optional(step.number));
        }
    }
    if (const auto leg = run.legOf(id);
        !last && leg && run.legs[*leg].trace != nullptr && run.legs[*leg].trace->isAside)
        return run.legs[*leg].steps.back()->number;
    return last;
}

std::optional<std::int64_t> AttemptView::plannedSteps() const {
    std::optional<std::int64_t> planned;
    for (const LogSection* section : attempt().sections)
        planned = std::max(planned, section->plannedSteps);
    // A script may run several trainings, and state the plan of only one.
    return planned < lastStep() ? std::nullopt : planned;
}

std::vector<AttemptView> viewAttempts(const AlignedJob& study, const WholeRun& run) {
    std::vector<AttemptView> views;
    for (std::vector<Logged>& logged : loggedByAttempt(study.job()))
        views.push_back({.study = study,
                         .run = run,
                         .id = static_cast<AttemptId>(views.size()),
                         .logged = std::move(logged)});
    for (CollectiveId id = 0; id < study.figures.size(); ++id) {
        if (!study.collective(id).superseded)
            views[study.collective(id).attempt].collectives.push_back(id);
    }
    for (const CollectiveId id : study.listed)
        views[study.collective(id).attempt].listed.push_back(id);
    return views;
}

}  // namespace ranklane
