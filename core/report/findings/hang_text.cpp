#include <fmt/format.h>

#include "core/report/findings/topics.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane::sentences {
namespace {

const HangFigures& hangOf(const Finding& finding) {
    return std::get<HangFigures>(finding.figures);
}

std::string blockedCall(const Study& study, const Finding& finding) {
    return describeCollective(study, hangOf(finding).wait.collective);
}

std::string waitLine(const Study& study, const HangFigures::Wait& wait) {
    const std::string line = fmt::format("{} {} in {}", capitalised(nameRanks(wait.inside)),
                                         agreeing(wait.inside.size(), "waits", "wait"),
                                         describeCollective(study, wait.collective));
    return wait.awaited.empty() ? line : line + " for " + nameRanks(wait.awaited);
}

/// `claim`, then where it was called and how many wait; and the chain of waits as details.
FindingText withChain(const Study& study, const Finding& finding, const std::string& claim) {
    const HangFigures& figures = hangOf(finding);
    const std::size_t waiting = finding.victims.size();
    FindingText text{capitalised(claim) + calledAt(finding), {waitLine(study, figures.wait)}};
    if (waiting > 0)
        text.message += fmt::format("; {} {} on {}", countOf(std::ssize(finding.victims), "rank"),
                                    agreeing(waiting, "waits", "wait"),
                                    agreeing(finding.ranks.size(), "it", "them"));
    text.message += '.';
    for (const HangFigures::Wait& wait : figures.behind)
        text.details.push_back(waitLine(study, wait));
    if (figures.moreBehind) text.details.emplace_back("…and others behind them");
    if (figures.sharesChain && waiting > figures.wait.inside.size())
        text.details.emplace_back("The others are in the chain above");
    return text;
}

}  // namespace

FindingText missingRank(const Study& study, const Finding& finding) {
    return withChain(
        study, finding,
        fmt::format("{} never entered {}", nameRanks(finding.ranks), blockedCall(study, finding)));
}

FindingText stalledGpu(const Study& study, const Finding& finding) {
    const std::vector<HangFigures::Stall>& stalls = hangOf(finding).stalls;
    const auto place = [&](const HangFigures::Stall& stall) {
        return fmt::format("{}, which {} finished", describeCollective(study, stall.collective),
                           nameRanks(stall.finishedBy));
    };
    const bool alone = finding.ranks.size() == 1;
    FindingText text = withChain(
        study, finding,
        fmt::format("{} {} stalled in {}, and never reached {}", nameRanks(finding.ranks),
                    alone ? "is" : "are",
                    alone ? place(stalls.front()) : "earlier collectives that their peers finished",
                    blockedCall(study, finding)));
    for (auto stall = stalls.rbegin(); !alone && stall != stalls.rend(); ++stall)
        text.details.insert(text.details.begin(),
                            fmt::format("Rank {} is stalled in {}", stall->rank, place(*stall)));
    return text;
}

FindingText deadlock(const Study& study, const Finding& finding) {
    const HangFigures& figures = hangOf(finding);
    return withChain(study, finding,
                     fmt::format("{} wait for each other: {} in {}, and {} in {}",
                                 nameRanks(finding.ranks), nameRanks(figures.counterpart.inside),
                                 describeCollective(study, figures.counterpart.collective),
                                 nameRanks(figures.wait.inside), blockedCall(study, finding)));
}

FindingText missingDump(const Study& study, const Finding& finding) {
    return withChain(
        study, finding,
        fmt::format("{} left no whole dump and may have died; every other member is inside {}",
                    nameRanks(finding.ranks), blockedCall(study, finding)));
}

FindingText stuckInside(const Study& study, const Finding& finding) {
    FindingText text =
        withChain(study, finding,
                  fmt::format("{} entered {} and never finished it",
                              nameRanks(hangOf(finding).wait.inside), blockedCall(study, finding)));
    if (finding.ranks.empty())
        text.message = fmt::format("All ranks entered {} and none finished it{}.",
                                   blockedCall(study, finding), calledAt(finding));
    text.details.emplace_back(
        "No member is missing, so suspect a GPU or the network. NCCL_DEBUG=INFO logs may tell "
        "which.");
    return text;
}

FindingText inFlight(const Study& study, const Finding& finding) {
    return {fmt::format(
                "{} was still in flight when the dumps were taken, but no rank is missing from it.",
                blockedCall(study, finding)),
            {waitLine(study, hangOf(finding).wait),
             "Dump again a little later: if the same call is unfinished, suspect a GPU or the "
             "network."}};
}

FindingText timeout(const Study& /*study*/, const Finding& finding) {
    const auto& figures = std::get<TimeoutFigures>(finding.figures);
    FindingText text{
        fmt::format("{} timed out in {} #{}{}.",
                    finding.victims.empty() ? "A rank" : capitalised(nameRanks(finding.victims)),
                    nameOf(figures.op), finding.seq,
                    figures.limit ? " after " + formatDuration(*figures.limit) : "")};
    if (!finding.ranks.empty())
        text.message += fmt::format(" {} reported no timeout, so {} probably never entered it.",
                                    capitalised(nameRanks(finding.ranks)),
                                    agreeing(finding.ranks.size(), "it", "they"));
    if (finding.kind == FindingKind::Timeout)
        text.details.emplace_back(
            "A log shows only who gave up. Flight Recorder dumps of all ranks would show where "
            "each one stopped.");
    return text;
}

FindingText openNegotiation(const Study& study, const Finding& finding) {
    const std::string operation =
        fmt::format("{} of {}", nameOf(study.collective(finding.collective).op),
                    study.shapeOf(study.members(finding.collective).front()).name);
    return {
        finding.ranks.empty()
            ? fmt::format("The timeline ends inside the {}, for which all ranks were ready. If "
                          "the job hung, suspect a GPU or the network.",
                          operation)
            : fmt::format(
                  "The timeline ends while {} {} for {} in the {}. If the job hung, suspect {}.",
                  nameRanks(finding.victims), agreeing(finding.victims.size(), "waits", "wait"),
                  nameRanks(finding.ranks), operation, nameRanks(finding.ranks)),
        {"A timeline does not show how long that lasted: a healthy job that is stopped in "
         "mid-step looks the same."}};
}

}  // namespace ranklane::sentences
