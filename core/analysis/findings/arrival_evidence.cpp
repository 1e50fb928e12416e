#include "core/analysis/findings/arrival_evidence.h"

#include <fmt/format.h>

#include "core/analysis/findings/finders.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr double kSlowStartShare = 0.25;

std::vector<CollectiveId> usableCollectives(const Study& study, bool fromDumps) {
    std::vector<CollectiveId> usable;
    for (const CollectiveId id : study.listed) {
        const Collective& collective = study.collective(id);
        const bool doubtful = collective.matchedBy == MatchedBy::UnconfirmedOrder &&
                              study.figures[id].partial && collective.evidence == Evidence::Kernel;
        if (collective.memberCount > 1 && collective.finished && !doubtful &&
            (collective.evidence == Evidence::Recorder) == fromDumps)
            usable.push_back(id);
    }
    return usable;
}

}  // namespace

bool hasEveryArrival(const Study& study, CollectiveId id) {
    const Collective& collective = study.collective(id);
    return collective.op != Op::SendRecv && collective.memberCount == study.groupOf(id).seen.size();
}

ArrivalEvidence chooseArrivalEvidence(const Study& study) {
    ArrivalEvidence evidence{usableCollectives(study, false)};
    if (std::ranges::none_of(evidence.collectives,
                             [&](CollectiveId id) { return hasEveryArrival(study, id); }))
        evidence = {usableCollectives(study, true), true};
    std::ranges::stable_sort(evidence.collectives, {},
                             [&](CollectiveId id) { return study.figures[id].lastArrival; });
    return evidence;
}

std::optional<Finding> remarkOnSlowStart(const Study& study, const ArrivalEvidence& evidence) {
    if (evidence.fromDumps || evidence.collectives.empty()) return std::nullopt;
    const CollectiveId first = evidence.collectives.front();
    const Figures& figures = study.figures[first];
    const Nanos skew = figures.skew().value_or(0);
    const double share = ratio(skew, study.extent.length());
    if (!figures.last || skew < kSecond || share < kSlowStartShare) return std::nullopt;

    Finding finding = findingAbout(study, first, "slow-start", Verdict::Healthy);
    finding.message = fmt::format(
        "The ranks reached the first collective up to {} apart, {:.0f}% of the recording. {} came "
        "last.",
        formatDuration(skew), 100 * share, study.job().ranks()[*figures.last].title);
    finding.details = {"That is usually start-up, so it does not count towards a straggler."};
    return finding;
}

}  // namespace ranklane
