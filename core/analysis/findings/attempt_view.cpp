#include "core/analysis/findings/attempt_view.h"

namespace ranklane {

int AttemptView::leastWorldSize() const {
    const std::vector<int> known = job().rankNumbers(id);
    return std::max(attempt().worldSize.value_or(0), known.empty() ? 0 : known.back() + 1);
}

std::vector<AttemptView> viewAttempts(const Study& study) {
    std::vector<AttemptView> views;
    for (AttemptId id = 0; id < study.job().attempts().size(); ++id) views.push_back({study, id});
    for (CollectiveId id = 0; id < study.figures.size(); ++id) {
        if (!study.collective(id).superseded)
            views[study.collective(id).attempt].collectives.push_back(id);
    }
    for (const CollectiveId id : study.listed)
        views[study.collective(id).attempt].listed.push_back(id);
    return views;
}

}  // namespace ranklane
