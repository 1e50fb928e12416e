#include "core/analysis/findings/arrival_evidence.h"

#include "core/analysis/findings/finders.h"

namespace ranklane {
namespace {

constexpr double kSlowStartShare = 0.25;

std::vector<CollectiveId> usableCollectives(const AttemptView& view, bool fromDumps) {
    const Study& study = view.study;
    std::vector<CollectiveId> usable;
    for (const CollectiveId id : view.listed) {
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

ArrivalEvidence chooseArrivalEvidence(const AttemptView& view) {
    const Study& study = view.study;
    ArrivalEvidence evidence{usableCollectives(view, false)};
    if (std::ranges::none_of(evidence.collectives,
                             [&](CollectiveId id) { return hasEveryArrival(study, id); }))
        evidence = {usableCollectives(view, true), true};
    std::ranges::stable_sort(evidence.collectives, {},
                             [&](CollectiveId id) { return study.figures[id].lastArrival; });
    return evidence;
}

std::optional<Finding> remarkOnSlowStart(const AttemptView& view, const ArrivalEvidence& evidence) {
    const Study& study = view.study;
    if (evidence.fromDumps || evidence.collectives.empty()) return std::nullopt;
    const CollectiveId first = evidence.collectives.front();
    const Figures& figures = study.figures[first];
    const Nanos skew = figures.skew().value_or(0);
    const double share = ratio(skew, study.attemptExtents[view.id].length());
    if (!figures.last || skew < kSecond || share < kSlowStartShare) return std::nullopt;

    Finding finding = findingAbout(study, first, FindingKind::SlowStart);
    finding.figures = LatenessFigures{.lateness = skew, .share = share};
    return finding;
}

}  // namespace ranklane
