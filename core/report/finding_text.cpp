#include "core/report/finding_text.h"

#include <fmt/format.h>

#include <array>

#include "core/report/findings/topics.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr std::size_t kMostHostsNamed = 4;

struct KindWords {
    FindingKind kind;
    std::string_view name;
    std::string_view badge;
    FindingText (*word)(const Study&, const Finding&);
};

const KindWords& wordsOf(FindingKind kind) {
    using enum FindingKind;
    static constexpr std::array<KindWords, kFindingKinds> kTable = {{
        {OpMismatch, "op-mismatch", "wrong op", sentences::mismatch},
        {SizeMismatch, "size-mismatch", "wrong size", sentences::mismatch},
        {DtypeMismatch, "dtype-mismatch", "wrong dtype", sentences::mismatch},
        {MissingRank, "missing-rank", "never entered", sentences::missingRank},
        {StalledGpu, "stalled-gpu", "stalled", sentences::stalledGpu},
        {NeverStarted, "stalled-gpu", "stalled", sentences::neverStarted},
        {Deadlock, "deadlock", "deadlocked", sentences::deadlock},
        {MissingDump, "missing-dump", "no dump", sentences::missingDump},
        {IdleBesideLost, "missing-rank", "in no call", sentences::idleBesideLost},
        {StuckCollective, "stuck-collective", "stuck", sentences::stuckInside},
        {StuckBehindPeers, "stalled-gpu", "stuck", sentences::stuckInside},
        {InFlight, "undecided", "", sentences::inFlight},
        {StillRunning, "undecided", "", sentences::stillRunning},
        {Timeout, "timeout", "no timeout", sentences::timeout},
        {ExplainedTimeout, "timeout", "", sentences::timeout},
        {Straggler, "straggler", "straggler", sentences::straggler},
        {StragglerInDumps, "straggler", "straggler", sentences::straggler},
        {OftenLate, "straggler", "", sentences::straggler},
        {SteadyLateness, "steady-lateness", "", sentences::steadyLateness},
        {SlowStart, "slow-start", "", sentences::slowStart},
        {SlowPhase, "slow-phase", "", sentences::slowPhase},
        {FewArrivals, "undecided", "", sentences::fewArrivals},
        {FewRanks, "undecided", "", sentences::fewRanks},
        {OpenNegotiation, "open-negotiation", "not ready", sentences::openNegotiation},
        {LoneDump, "undecided", "", sentences::loneDump},
        {NoCollectives, "undecided", "", sentences::noCollectives},
        {NothingMatched, "undecided", "", sentences::nothingMatched},
        {UnrelatedJobs, "unrelated-jobs", "", sentences::unrelatedJobs},
    }};
    static_assert(std::ranges::all_of(kTable, [](const KindWords& row) {
        return &row - kTable.data() == static_cast<std::ptrdiff_t>(row.kind);
    }));
    return kTable.at(static_cast<std::size_t>(kind));
}

}  // namespace

std::string sentences::calledAt(const Finding& finding) {
    return finding.source ? ", called at " + describeSource(*finding.source) : "";
}

std::string FindingText::whole() const {
    std::string all = message;
    for (const std::string& line : details) all += "\n  " + line;
    return all;
}

FindingText wordFinding(const Study& study, const Finding& finding) {
    FindingText text = wordsOf(finding.kind).word(study, finding);
    if (finding.attempt != study.diagnosis.attempt)
        text.message =
            fmt::format("In {}: {}", nameAttempt(study.job(), finding.attempt), text.message);
    return text;
}

std::string describeVerdict(const Study& study) {
    const Diagnosis& diagnosis = study.diagnosis;
    std::string text = fmt::format("Verdict: {}", nameOf(diagnosis.verdict));
    if (study.job().holdsUnrelatedJobs() && !isFault(diagnosis.verdict)) return text;
    if (study.job().attempts().size() > 1)
        text += " in " + nameAttempt(study.job(), diagnosis.attempt);
    if (!diagnosis.culprits.empty()) {
        const bool isOne = diagnosis.culprits.size() == 1;
        const char* doubted = isOne ? ", probably caused by " : ", caused by one or more of ";
        text += (diagnosis.isSure ? ", caused by " : doubted) + nameRanks(diagnosis.culprits);
    }
    const std::vector<std::string>& hosts = diagnosis.culpritHosts;
    if (hosts.size() > kMostHostsNamed) return text + " on " + countOf(std::ssize(hosts), "host");
    return hosts.empty() ? text : fmt::format("{} on {}", text, fmt::join(hosts, ", "));
}

std::string describeAbsence(const Study& study) {
    const Diagnosis& diagnosis = study.diagnosis;
    if (diagnosis.absent.empty() || study.job().holdsUnrelatedJobs()) return {};
    return fmt::format("Absent: no file holds {}{}.", nameRanks(diagnosis.absent),
                       study.job().attempts().size() > 1
                           ? " in " + nameAttempt(study.job(), diagnosis.attempt)
                           : "");
}

std::string_view nameOf(Verdict verdict) {
    static constexpr std::array<std::string_view, 5> kNames = {"healthy", "undecided", "straggler",
                                                               "hang", "mismatch"};
    return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view nameOf(FindingKind kind) {
    return wordsOf(kind).name;
}

std::string_view badgeOf(FindingKind kind) {
    return wordsOf(kind).badge;
}

}  // namespace ranklane
