#include <fmt/format.h>

#include <set>

#include "core/analysis/findings/finders.h"
#include "core/analysis/findings/wait_graph.h"
#include "core/base/sort_unique.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr std::size_t kLongestChain = 8;

/// Training repeats itself, so the group of a rank's next call is that of the call which followed
/// the longest earlier repeat of its last ones.
std::optional<std::uint32_t> groupDueNext(const Study& study, int rank) {
    constexpr std::size_t kLongestContext = 64;
    const auto slot = study.job().slotOfRank(rank);
    if (!slot) return std::nullopt;
    const std::uint32_t index = study.job().ranks()[*slot].parts.back().trace;
    const std::vector<CollectiveCall>& calls = study.job().trace(index).calls;
    std::optional<std::uint32_t> group;
    std::size_t longest = 0;
    for (std::size_t next = calls.size(); next-- > 1 && longest < kLongestContext;) {
        std::size_t length = 0;
        while (length < std::min(next, kLongestContext) &&
               calls[next - 1 - length].shape == calls[calls.size() - 1 - length].shape)
            ++length;
        if (length <= longest) continue;
        longest = length;
        group = study.collective(study.matching().idOf({index, static_cast<std::uint32_t>(next)}))
                    .group;
    }
    return group;
}

class HangFinder {
public:
    explicit HangFinder(const Study& study) : study_(study), graph_(buildWaitGraph(study)) {}

    /// Each kind of cause is considered only if no surer one explains the hang.
    std::vector<Finding> run(bool timedOut) {
        if (graph_.blockages.empty() ||
            graph_.dumpCount * 2 < graph_.dumpCount + graph_.lostRanks.size()) {
            // With most dumps missing, only a rank that has one and is waited for can be named.
            if (!graph_.blockages.empty()) findAbsentAndStalled();
            return std::move(findings_);
        }
        const std::vector<int> culprits = findAbsentAndStalled();
        findDeadlock(culprits);
        if (findings_.empty()) findLostDumps();
        if (findings_.empty()) findStuckInside(timedOut);
        return std::move(findings_);
    }

private:
    std::string describe(const Blockage& blockage) const {
        return describeCollective(study_, blockage.collective);
    }

    std::string waitLine(const Blockage& blockage) const {
        std::string line =
            fmt::format("{} {} in {}", capitalised(nameRanks(blockage.inside)),
                        agreeing(blockage.inside.size(), "waits", "wait"), describe(blockage));
        return blockage.awaited.empty() ? line : line + " for " + nameRanks(blockage.awaited);
    }

    /// Adds a finding whose message is `claim`, then where it was called and how many wait.
    void report(const Blockage& blockage, std::string kind, std::string badge,
                const std::vector<int>& culprits, const std::string& claim) {
        Finding finding = findingAbout(study_, blockage.collective, std::move(kind), Verdict::Hang);
        finding.ranks = culprits;
        finding.badge = std::move(badge);
        std::vector<int> causes = culprits;
        causes.insert(causes.end(), blockage.inside.begin(), blockage.inside.end());
        finding.victims = blockage.inside;
        // The chain behind a culprit is the same for each collective that waits on it.
        const bool toldBefore =
            !culprits.empty() && std::ranges::count(findings_, culprits, &Finding::ranks) > 0;
        finding.details.push_back(waitLine(blockage));
        for (const std::size_t index : graph_.behind(causes)) {
            const Blockage& link = graph_.blockages[index];
            if (&link == &blockage) continue;
            finding.victims.insert(finding.victims.end(), link.inside.begin(), link.inside.end());
            if (toldBefore) continue;
            if (finding.details.size() < kLongestChain)
                finding.details.push_back(waitLine(link));
            else if (finding.details.size() == kLongestChain)
                finding.details.emplace_back("…and others behind them");
        }
        sortUnique(finding.victims);
        std::erase_if(finding.victims,
                      [&](int rank) { return std::ranges::binary_search(culprits, rank); });
        const std::size_t waiting = finding.victims.size();
        if (toldBefore && waiting > blockage.inside.size())
            finding.details.emplace_back("The others are in the chain above");
        finding.message = capitalised(claim) + calledAt(finding);
        if (waiting > 0)
            finding.message += fmt::format(
                "; {} {} on {}", countOf(std::ssize(finding.victims), "rank"),
                agreeing(waiting, "waits", "wait"), agreeing(culprits.size(), "it", "them"));
        finding.message += '.';
        findings_.push_back(std::move(finding));
    }

    /// The blockage that `rank` alone is still in, though another member has finished it.
    const Blockage* stallOf(int rank) const {
        const auto own = graph_.blockedAt.find(rank);
        if (own == graph_.blockedAt.end() || graph_.waitsForAnyone(rank)) return nullptr;
        const Blockage& blockage = graph_.blockages[own->second.front()];
        return blockage.finished.empty() ? nullptr : &blockage;
    }

    std::vector<int> findAbsentAndStalled() {
        // Several groups may miss one rank. The call that it should have made first is told first.
        std::vector<std::pair<bool, const Blockage*>> ordered;
        for (const Blockage& blockage : graph_.blockages) {
            const bool isDue = !blockage.awaited.empty() &&
                               !graph_.blockedAt.contains(blockage.awaited.front()) &&
                               groupDueNext(study_, blockage.awaited.front()) ==
                                   study_.collective(blockage.collective).group;
            ordered.emplace_back(isDue, &blockage);
        }
        std::ranges::stable_partition(ordered, [](const auto& each) { return each.first; });
        std::vector<int> culprits;
        for (const auto& [isDue, each] : ordered) {
            const Blockage& blockage = *each;
            std::vector<int> absent;
            std::vector<int> stalled;
            for (const int rank : blockage.awaited) {
                if (!graph_.blockedAt.contains(rank))
                    absent.push_back(rank);
                else if (stallOf(rank) != nullptr)
                    stalled.push_back(rank);
            }
            if (!absent.empty())
                report(blockage, "missing-rank", "never entered", absent,
                       fmt::format("{} never entered {}", nameRanks(absent), describe(blockage)));
            if (!stalled.empty()) reportStall(blockage, stalled);
            culprits.insert(culprits.end(), absent.begin(), absent.end());
            culprits.insert(culprits.end(), stalled.begin(), stalled.end());
        }
        return culprits;
    }

    void reportStall(const Blockage& blockage, const std::vector<int>& stalled) {
        const auto place = [&](int rank) {
            const Blockage& stall = *stallOf(rank);
            return fmt::format("{}, which {} finished", describe(stall), nameRanks(stall.finished));
        };
        const std::string where = stalled.size() == 1
                                      ? place(stalled.front()) + ","
                                      : "earlier collectives that their peers finished,";
        report(blockage, "stalled-gpu", "stalled", stalled,
               fmt::format("{} {} stalled in {} and never reached {}", nameRanks(stalled),
                           agreeing(stalled.size(), "is", "are"), where, describe(blockage)));
        // The evidence is where the rank is stuck, rather than where the others miss it.
        findings_.back().collective = stallOf(stalled.front())->collective;
        if (stalled.size() == 1) return;
        std::vector<std::string>& details = findings_.back().details;
        for (std::size_t i = std::min(stalled.size(), kLongestChain); i-- > 0;) {
            details.insert(details.begin(),
                           fmt::format("Rank {} is stalled in {}", stalled[i], place(stalled[i])));
        }
    }

    /// Of the waiting ranks that no culprit explains, peels off those who wait for no such rank or
    /// for whom none waits. What is left is in a cycle.
    void findDeadlock(const std::vector<int>& culprits) {
        std::set<std::size_t> left;
        for (std::size_t i = 0; i < graph_.blockages.size(); ++i) left.insert(i);
        for (const std::size_t index : graph_.behind(culprits)) left.erase(index);
        const auto linked = [&](const std::vector<int>& ranks,
                                const std::map<int, std::vector<std::size_t>>& edges) {
            return std::ranges::any_of(ranks, [&](int rank) {
                const auto found = edges.find(rank);
                return found != edges.end() &&
                       std::ranges::any_of(found->second,
                                           [&](std::size_t i) { return left.contains(i); });
            });
        };
        for (std::size_t before = 0; before != left.size();) {
            before = left.size();
            for (auto each = left.begin(); each != left.end();) {
                const Blockage& blockage = graph_.blockages[*each];
                const bool inCycle = linked(blockage.awaited, graph_.blockedAt) &&
                                     linked(blockage.inside, graph_.awaitedBy);
                each = inCycle ? std::next(each) : left.erase(each);
            }
        }
        if (left.empty()) return;
        std::vector<int> cycle;
        for (const std::size_t index : left) {
            for (const int rank : graph_.blockages[index].inside) {
                if (linked({rank}, graph_.awaitedBy)) cycle.push_back(rank);
            }
        }
        sortUnique(cycle);
        const Blockage& first = graph_.blockages[*left.begin()];
        const Blockage& second =
            graph_.blockages[*std::next(left.begin(), left.size() > 1 ? 1 : 0)];
        report(first, "deadlock", "deadlocked", cycle,
               fmt::format("{} wait for each other: {} in {}, and {} in {}", nameRanks(cycle),
                           nameRanks(second.inside), describe(second), nameRanks(first.inside),
                           describe(first)));
    }

    void findLostDumps() {
        const auto reportLost = [&](const Blockage& blockage, const std::vector<int>& lost) {
            report(blockage, "missing-dump", "no dump", lost,
                   fmt::format(
                       "{} left no whole dump and may have died; every other member is inside {}",
                       nameRanks(lost), describe(blockage)));
        };
        for (const Blockage& blockage : graph_.blockages) {
            if (blockage.awaited.empty() && blockage.finished.empty() && !blockage.lost.empty())
                reportLost(blockage, blockage.lost);
        }
        // Where dumps state no members, a lost rank may belong to any group.
        for (const Blockage& blockage : graph_.blockages) {
            const bool membersUnknown = study_.groupOf(blockage.collective).stated.members.empty();
            if (findings_.empty() && membersUnknown && blockage.awaited.empty() &&
                !graph_.lostRanks.empty())
                reportLost(blockage, graph_.lostRanks);
        }
    }

    /// Everyone arrived. That is a fault only if others wait on it or time ran out: a healthy job
    /// that is dumped in mid-step looks the same.
    void findStuckInside(bool timedOut) {
        for (const Blockage& blockage : graph_.blockages) {
            const bool isAwaited = std::ranges::any_of(
                blockage.inside, [&](int rank) { return graph_.awaitedBy.contains(rank); });
            if (!blockage.awaited.empty() || (!isAwaited && !timedOut && !blockage.timedOut))
                continue;
            const bool everyone = blockage.inside.size() == graph_.dumpCount;
            report(blockage, blockage.finished.empty() ? "stuck-collective" : "stalled-gpu",
                   "stuck", everyone ? std::vector<int>() : blockage.inside,
                   fmt::format("{} entered {} and never finished it",
                               everyone ? "all ranks" : nameRanks(blockage.inside),
                               describe(blockage)));
            if (everyone)
                findings_.back().message =
                    fmt::format("All ranks entered {} and none finished it{}.", describe(blockage),
                                calledAt(findings_.back()));
            findings_.back().details.emplace_back(
                "No member is missing, so suspect a GPU or the network. NCCL_DEBUG=INFO logs may "
                "tell which.");
        }
        if (!findings_.empty()) return;
        Finding finding = findingAbout(study_, graph_.blockages.front().collective, "undecided",
                                       Verdict::Undecided);
        finding.message = fmt::format(
            "{} was still in flight when the dumps were taken, but no rank is missing from it.",
            describe(graph_.blockages.front()));
        finding.details = {waitLine(graph_.blockages.front()),
                           "Dump again a little later: if the same call is unfinished, suspect a "
                           "GPU or the network."};
        findings_.push_back(std::move(finding));
    }

    const Study& study_;
    WaitGraph graph_;
    std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> findHangs(const Study& study, bool timedOut) {
    return HangFinder(study).run(timedOut);
}

}  // namespace ranklane
