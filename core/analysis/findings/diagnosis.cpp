#include "core/analysis/findings/diagnosis.h"

#include <ranges>

#include "core/analysis/findings/finders.h"
#include "core/analysis/findings/outcome.h"
#include "core/analysis/findings/precedence.h"
#include "core/analysis/findings/run_finders.h"
#include "core/base/parallel.h"
#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

Verdict gravest(const std::vector<Finding>& findings) {
    return findings.empty() ? Verdict::Healthy
                            : std::ranges::max_element(findings, {}, &Finding::verdict)->verdict;
}

std::vector<Finding> findingsIn(const AttemptView& view) {
    static constexpr std::array kFinders = {
        findMismatches,     findFingerprints, findCrashes,       findEnd,
        findSocketFallback, findUnreadFiles,  findHangs,         findOddStacks,
        findAwaited,        findTimeouts,     findUnevenCounts,  findOpenNegotiation,
        findStragglers,     findHeavyStages,  findSlowGroups,    findSlowPhases,
        findAccountedEnd,   findDivergence,   findSpikes,        findSlowdowns,
        findOddGpus,        findStall,        findLackOfEvidence};
    std::array<std::vector<Finding>, kFinders.size()> found;
    constexpr std::size_t kFewestForThreads = 50'000;
    std::size_t size = view.logged.size();
    for (const CollectiveId id : view.collectives) size += view.study.collective(id).memberCount;
    SpareCores cores(size < kFewestForThreads ? 0 : availableCores() - 1);
    parallelFor(cores, kFinders.size(), [&](std::size_t i) { found.at(i) = kFinders.at(i)(view); });
    std::vector<Finding> findings;
    for (std::vector<Finding>& own : found) std::ranges::move(own, std::back_inserter(findings));
    addFailedAllocations(view, findings);
    findings = applyPrecedence(std::move(findings));
    addOddLines(view, findings);
    for (Finding& finding : findings) {
        finding.attempt = view.id;
        placeInRun(view, finding);
        const auto* crash = std::get_if<CrashFigures>(&finding.figures);
        // What most ranks have is no host's fault.
        if (crash != nullptr && crash->isJobWide) continue;
        for (const int rank : finding.ranks)
            finding.hosts.push_back(view.job().hostOfRank(rank, view.id));
        std::erase(finding.hosts, "");
        sortUnique(finding.hosts);
    }
    return findings;
}

std::vector<int> absentRanks(const AttemptView& view) {
    const std::vector<int> present = view.job().rankNumbers(view.id);
    std::vector<int> absent;
    // A process of unknown rank may be any of them.
    if (present.empty()) return absent;
    std::ranges::set_difference(std::views::iota(0, view.leastWorldSize()), present,
                                std::back_inserter(absent));
    return absent;
}

/// One of several jobs being healthy says nothing of the others.
void addUnrelatedJobs(Diagnosis& diagnosis) {
    const Finding finding{.kind = FindingKind::UnrelatedJobs,
                          .verdict = Verdict::Undecided,
                          .attempt = diagnosis.attempt};
    if (isFault(diagnosis.verdict)) return diagnosis.findings.push_back(finding);
    diagnosis.verdict = Verdict::Undecided;
    diagnosis.findings.insert(diagnosis.findings.begin(), finding);
}

}  // namespace

Diagnosis diagnose(const AlignedJob& study, const WholeRun& run) {
    std::vector<std::vector<Finding>> byAttempt;
    const std::vector<AttemptView> views = viewAttempts(study, run);
    for (const AttemptView& view : views) byAttempt.push_back(findingsIn(view));
    if (byAttempt.empty())
        return {.findings = applyPrecedence({{.kind = FindingKind::NoCollectives}})};

    Diagnosis diagnosis;
    std::optional<AttemptId> faulty;
    for (const AttemptView& view : views) {
        if (view.attempt().launch != study.job().launch()) continue;
        diagnosis.attempt = view.id;
        if (isFault(gravest(byAttempt[view.id]))) faulty = view.id;
    }
    const AttemptView& last = views[diagnosis.attempt];
    for (const AttemptView& view : views)
        diagnosis.outcomes.push_back(outcomeOf(view, byAttempt[view.id]));
    diagnosis.outcome = diagnosis.outcomes[last.id];
    const std::vector<Finding> failingHosts = findFailingHosts(run, byAttempt);
    diagnosis.lastStep = last.lastStep();
    if (const auto leg = run.legOf(last.id); leg && !diagnosis.lastStep && !diagnosis.outcome)
        diagnosis.lastStep = lastStepOfLoss(run.metrics, run.legs, *leg);
    diagnosis.plannedSteps = last.plannedSteps();
    diagnosis.attempt = faulty.value_or(last.id);
    diagnosis.findings = std::exchange(byAttempt[diagnosis.attempt], {});
    diagnosis.verdict = gravest(diagnosis.findings);
    for (const Finding& finding : diagnosis.findings) {
        if (finding.verdict != diagnosis.verdict || !isFault(finding.verdict)) continue;
        std::ranges::copy(finding.ranks, std::back_inserter(diagnosis.culprits));
        std::ranges::copy(finding.hosts, std::back_inserter(diagnosis.culpritHosts));
        diagnosis.isSure = diagnosis.isSure && finding.isSure;
    }
    diagnosis.absent = absentRanks(views[diagnosis.attempt]);
    sortUnique(diagnosis.culprits);
    sortUnique(diagnosis.culpritHosts);
    if (diagnosis.isSure)
        diagnosis.common = commonGroundOf(views[diagnosis.attempt], diagnosis.culprits);
    for (Finding finding : failingHosts) {
        finding.attempt = diagnosis.attempt;
        diagnosis.findings.insert(
            std::ranges::find_if(diagnosis.findings, &Finding::isLackOfEvidence),
            std::move(finding));
    }
    for (auto other = byAttempt.rbegin(); other != byAttempt.rend(); ++other)
        std::ranges::copy_if(*other, std::back_inserter(diagnosis.findings),
                             [](const Finding& each) { return each.isAlarm() || each.onCurves; });
    if (study.job().holdsUnrelatedJobs()) addUnrelatedJobs(diagnosis);
    diagnosis.action = actionFor(study.job(), diagnosis);
    return diagnosis;
}

}  // namespace ranklane
