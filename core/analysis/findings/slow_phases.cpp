#include <fmt/format.h>

#include "core/analysis/findings/finders.h"
#include "core/analysis/steps.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr double kDominantShare = 0.25;

}  // namespace

std::vector<Finding> findSlowPhases(const Study& study) {
    // A process's run is the time from its first logged step or phase to its last.
    Nanos runs = 0;
    for (const auto& trace : study.job().traces()) {
        if (trace->phases.empty()) continue;
        std::map<LaneId, TimeRange> lanes;
        for (const Step& step : trace->steps) lanes[step.lane].include(step.range);
        for (const Phase& phase : trace->phases) lanes[phase.lane].include(phase.range);
        for (const auto& [lane, range] : lanes) runs = saturatingSum(runs, range.length());
    }
    std::vector<Finding> findings;
    for (const PhaseTotal& phase : totalPhases(study.job())) {
        if (phase.isParent || ratio(phase.total, runs) < kDominantShare) continue;
        findings.push_back(
            {.kind = "slow-phase",
             .message = fmt::format(
                 "{} takes {:.0f}% of the logged run: {} on average, {} in all processes.",
                 capitalised(phase.name), 100 * ratio(phase.total, runs),
                 formatDuration(phase.total / phase.count), countOf(phase.count, "time")),
             .trace = phase.longestTrace,
             .lane = phase.longest->lane,
             .range = phase.longest->range});
    }
    return findings;
}

}  // namespace ranklane
