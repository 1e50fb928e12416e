#include <fmt/format.h>

#include "core/analysis/findings/finders.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane {

std::vector<Finding> findOpenNegotiation(const Study& study) {
    // The fullest one: another may lack ranks only because their ticks were not yet written.
    CollectiveId open = kNone;
    for (const CollectiveId id : study.listed) {
        const Collective& collective = study.collective(id);
        if (collective.evidence != Evidence::Negotiation || collective.finished) continue;
        if (open == kNone || collective.memberCount > study.collective(open).memberCount) open = id;
    }
    if (open == kNone) return {};

    Finding finding = findingAbout(study, open, "open-negotiation", Verdict::Undecided);
    finding.victims = study.ranksOf(open);
    std::ranges::set_difference(ranksOfGroup(study, study.groupOf(open)), finding.victims,
                                std::back_inserter(finding.ranks));
    finding.badge = "not ready";
    const std::string operation = fmt::format("{} of {}", nameOf(study.collective(open).op),
                                              study.shapeOf(study.members(open).front()).name);
    if (finding.ranks.empty()) {
        finding.message = fmt::format(
            "The timeline ends inside the {}, for which all ranks were ready. If the job hung, "
            "suspect a GPU or the network.",
            operation);
    } else {
        finding.message = fmt::format(
            "The timeline ends while {} {} for {} in the {}. If the job hung, suspect {}.",
            nameRanks(finding.victims), agreeing(finding.victims.size(), "waits", "wait"),
            nameRanks(finding.ranks), operation, nameRanks(finding.ranks));
    }
    finding.details = {
        "A timeline does not show how long that lasted: a healthy job that is stopped in mid-step "
        "looks the same."};
    return {finding};
}

}  // namespace ranklane
