#include "core/analysis/precedence.h"

#include <array>

namespace ranklane {
namespace {

/// What a finding gives way to, among those of an earlier place.
enum class YieldsTo : std::uint8_t { Nothing, AnyFault, HangOrWorse, Mismatch, NamedCulprit };

struct Precedence {
    FindingKind kind;
    Verdict verdict;
    int place;  ///< Findings of one place stay in the order in which they were found.
    YieldsTo yieldsTo = YieldsTo::Nothing;
    std::optional<FindingKind>
        becomes;  ///< When it yields, and blames nobody. With none, it is hidden.
};

constexpr int kPlaceOfLack = 9;

const Precedence& precedenceOf(FindingKind kind) {
    using enum FindingKind;
    static constexpr std::array<Precedence, kFindingKinds> kTable = {{
        {OpMismatch, Verdict::Mismatch, 0},
        {SizeMismatch, Verdict::Mismatch, 0},
        {DtypeMismatch, Verdict::Mismatch, 0},
        // A mismatch leaves its members stuck too, but that is its symptom and would blame its
        // victims.
        {MissingRank, Verdict::Hang, 1, YieldsTo::Mismatch},
        {StalledGpu, Verdict::Hang, 1, YieldsTo::Mismatch},
        {NeverStarted, Verdict::Hang, 1, YieldsTo::Mismatch},
        {IdleBesideLost, Verdict::Hang, 1, YieldsTo::Mismatch},
        {Deadlock, Verdict::Hang, 1, YieldsTo::Mismatch},
        {MissingDump, Verdict::Hang, 1, YieldsTo::Mismatch},
        {StuckCollective, Verdict::Hang, 1, YieldsTo::Mismatch},
        {StuckBehindPeers, Verdict::Hang, 1, YieldsTo::Mismatch},
        // Silence in a log, and enqueue times, are weak evidence.
        {Timeout, Verdict::Hang, 2, YieldsTo::NamedCulprit, ExplainedTimeout},
        {ExplainedTimeout, Verdict::Hang, 2},
        {Straggler, Verdict::Straggler, 3},
        {StragglerInDumps, Verdict::Straggler, 3, YieldsTo::HangOrWorse, OftenLate},
        {OpenNegotiation, Verdict::Undecided, 4},
        {OftenLate, Verdict::Healthy, 5},
        {SteadyLateness, Verdict::Healthy, 6, YieldsTo::AnyFault},
        {SlowStart, Verdict::Healthy, 7},
        {SlowPhase, Verdict::Healthy, 8},
        // Something found comes before the remark that more could not be.
        {LoneDump, Verdict::Undecided, kPlaceOfLack, YieldsTo::AnyFault},
        {FewArrivals, Verdict::Undecided, kPlaceOfLack, YieldsTo::AnyFault},
        {NoCollectives, Verdict::Undecided, kPlaceOfLack, YieldsTo::AnyFault},
        {FewRanks, Verdict::Undecided, kPlaceOfLack, YieldsTo::AnyFault},
        {NothingMatched, Verdict::Undecided, kPlaceOfLack, YieldsTo::AnyFault},
        {UnrelatedJobs, Verdict::Undecided, kPlaceOfLack},
        {InFlight, Verdict::Undecided, kPlaceOfLack + 1, YieldsTo::HangOrWorse},
        {StillRunning, Verdict::Undecided, kPlaceOfLack + 1, YieldsTo::HangOrWorse},
    }};
    static_assert(std::ranges::all_of(kTable, [](const Precedence& row) {
        return std::ranges::count(kTable, row.kind, &Precedence::kind) == 1;
    }));
    return *std::ranges::find(kTable, kind, &Precedence::kind);
}

int placeInOrder(const Finding& finding) {
    return precedenceOf(finding.kind).place;
}

bool isSymptomOf(const Finding& hang, const Finding& mismatch) {
    const auto includesCulprit = [&](const std::vector<int>& ranks) {
        return std::ranges::any_of(
            hang.ranks, [&](int rank) { return std::ranges::binary_search(ranks, rank); });
    };
    if (hang.ranks.empty() || hang.collective == mismatch.collective ||
        includesCulprit(mismatch.ranks))
        return true;
    const auto& figures = std::get<MismatchFigures>(mismatch.figures);
    return !figures.wasSurvived &&
           (includesCulprit(mismatch.victims) || includesCulprit(figures.absent));
}

bool yields(const Finding& finding, const Finding& earlier) {
    const Precedence& rule = precedenceOf(finding.kind);
    if (placeInOrder(earlier) >= rule.place) return false;
    switch (rule.yieldsTo) {
        case YieldsTo::Nothing: return false;
        case YieldsTo::AnyFault: return isFault(earlier.verdict);
        case YieldsTo::HangOrWorse: return earlier.verdict >= Verdict::Hang;
        case YieldsTo::Mismatch:
            return earlier.verdict == Verdict::Mismatch && isSymptomOf(finding, earlier);
        case YieldsTo::NamedCulprit: return !earlier.ranks.empty();
    }
    return false;
}

}  // namespace

bool Finding::isAlarm() const {
    return isFault(verdict) || kind == FindingKind::OpenNegotiation;
}

bool Finding::isLackOfEvidence() const {
    return placeInOrder(*this) >= kPlaceOfLack;
}

std::vector<Finding> applyPrecedence(std::vector<Finding> found) {
    std::ranges::stable_sort(found, {}, placeInOrder);
    std::vector<Finding> kept;
    for (Finding& finding : found) {
        const Precedence& rule = precedenceOf(finding.kind);
        if (std::ranges::any_of(kept, [&](const Finding& each) { return yields(finding, each); })) {
            if (!rule.becomes) continue;
            finding.kind = *rule.becomes;
            finding.ranks.clear();
        }
        finding.verdict = precedenceOf(finding.kind).verdict;
        kept.push_back(std::move(finding));
    }
    std::ranges::stable_sort(kept, {}, placeInOrder);
    return kept;
}

}  // namespace ranklane
