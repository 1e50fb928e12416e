#include "core/analysis/diagnosis.h"

#include <array>

#include "core/analysis/findings/finders.h"
#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

Verdict gravest(const std::vector<Finding>& findings) {
    return findings.empty() ? Verdict::Healthy
                            : std::ranges::max_element(findings, {}, &Finding::verdict)->verdict;
}

}  // namespace

std::string_view nameOf(Verdict verdict) {
    static constexpr std::array<std::string_view, 5> kNames = {"healthy", "undecided", "straggler",
                                                               "hang", "mismatch"};
    return kNames.at(static_cast<std::size_t>(verdict));
}

std::string Finding::text() const {
    std::string all = message;
    for (const std::string& line : details) all += "\n  " + line;
    return all;
}

Diagnosis diagnose(const Study& study) {
    Diagnosis diagnosis;
    std::vector<Finding>& findings = diagnosis.findings;
    const auto add = [&](std::vector<Finding> more) {
        std::ranges::move(more, std::back_inserter(findings));
    };
    const bool timedOut = std::ranges::any_of(
        study.job().traces(), [](const auto& trace) { return !trace->timeouts.empty(); });

    add(findMismatches(study));
    // A mismatch leaves ranks stuck too, but that is its symptom and would blame its victims.
    if (findings.empty()) add(findHangs(study, timedOut));
    add(findTimeouts(study, std::ranges::all_of(
                                findings, [](const Finding& each) { return each.ranks.empty(); })));
    add(findOpenNegotiation(study));
    add(findStragglers(study, gravest(findings) >= Verdict::Hang));
    if (isFault(gravest(findings)))
        std::erase_if(findings, [](const Finding& each) { return each.kind == "steady-lateness"; });
    if (gravest(findings) <= Verdict::Undecided) {
        if (auto lack = findLackOfEvidence(study))
            findings.insert(findings.begin(), std::move(*lack));
    }
    add(findSlowPhases(study));

    // Something found comes before the remark that more could not be.
    std::ranges::stable_sort(findings, std::greater(), [](const Finding& each) {
        return std::pair(isFault(each.verdict) ? each.verdict : Verdict::Healthy,
                         each.kind != "undecided");
    });
    diagnosis.verdict = gravest(findings);
    for (const Finding& finding : findings) {
        if (finding.verdict == diagnosis.verdict && isFault(finding.verdict)) {
            diagnosis.culprits.insert(diagnosis.culprits.end(), finding.ranks.begin(),
                                      finding.ranks.end());
        }
    }
    sortUnique(diagnosis.culprits);
    return diagnosis;
}

}  // namespace ranklane
