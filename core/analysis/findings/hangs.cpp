#include <set>

#include "core/analysis/findings/finders.h"
#include "core/analysis/findings/wait_graph.h"
#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

constexpr std::size_t kLongestChain = 8;

/// Training repeats itself, so the group of a rank's next call is that of the call which followed
/// the longest earlier repeat of its last ones.
std::optional<std::uint32_t> groupDueNext(const AttemptView& view, int rank) {
    const Study& study = view.study;
    constexpr std::size_t kLongestContext = 64;
    const auto worker = study.job().workerOfRank(rank, view.id);
    if (!worker) return std::nullopt;
    const std::uint32_t index = study.job().workers()[*worker].captures.back().trace;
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
    explicit HangFinder(const AttemptView& view)
        : view_(view), study_(view.study), graph_(buildWaitGraph(view)) {}

    /// Each kind of cause is considered only if no surer one explains the hang.
    std::vector<Finding> run() {
        if (graph_.blockages.empty() ||
            graph_.dumpCount * 2 < graph_.dumpCount + graph_.lostRanks.size()) {
            // With most dumps missing, only a rank that has one and is waited for can be named.
            if (!graph_.blockages.empty()) findAbsentAndStalled();
            return std::move(findings_);
        }
        const std::vector<int> culprits = findAbsentAndStalled();
        findDeadlock(culprits);
        if (findings_.empty()) findLostDumps();
        if (findings_.empty()) findStuckInside();
        return std::move(findings_);
    }

private:
    static HangFigures::Wait waitAt(const Blockage& blockage) {
        return {blockage.collective, blockage.inside, blockage.awaited};
    }

    /// Adds a finding with all who wait behind it, and returns its figures.
    HangFigures& report(const Blockage& blockage, FindingKind kind,
                        const std::vector<int>& culprits) {
        Finding finding = findingAbout(study_, blockage.collective, kind);
        finding.ranks = culprits;
        std::vector<int> causes = culprits;
        causes.insert(causes.end(), blockage.inside.begin(), blockage.inside.end());
        finding.victims = blockage.inside;
        // The chain behind a culprit is the same for each collective that waits on it.
        HangFigures figures{
            .wait = waitAt(blockage),
            .sharesChain =
                !culprits.empty() && std::ranges::count(findings_, culprits, &Finding::ranks) > 0};
        for (const std::size_t index : graph_.behind(causes)) {
            const Blockage& link = graph_.blockages[index];
            if (&link == &blockage) continue;
            finding.victims.insert(finding.victims.end(), link.inside.begin(), link.inside.end());
            if (figures.sharesChain) continue;
            if (figures.behind.size() + 1 < kLongestChain)
                figures.behind.push_back(waitAt(link));
            else
                figures.moreBehind = true;
        }
        sortUnique(finding.victims);
        std::erase_if(finding.victims,
                      [&](int rank) { return std::ranges::binary_search(culprits, rank); });
        findings_.push_back(std::move(finding));
        return findings_.back().figures.emplace<HangFigures>(std::move(figures));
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
                               groupDueNext(view_, blockage.awaited.front()) ==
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
            if (!absent.empty()) report(blockage, FindingKind::MissingRank, absent);
            if (!stalled.empty()) reportStall(blockage, stalled);
            culprits.insert(culprits.end(), absent.begin(), absent.end());
            culprits.insert(culprits.end(), stalled.begin(), stalled.end());
        }
        return culprits;
    }

    void reportStall(const Blockage& blockage, const std::vector<int>& stalled) {
        HangFigures& figures = report(blockage, FindingKind::StalledGpu, stalled);
        for (const int rank : std::span(stalled).first(std::min(stalled.size(), kLongestChain)))
            figures.stalls.push_back({rank, stallOf(rank)->collective, stallOf(rank)->finished});
        // The evidence is where the rank is stuck, rather than where the others miss it.
        findings_.back().collective = figures.stalls.front().collective;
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
        report(first, FindingKind::Deadlock, cycle).counterpart = waitAt(second);
    }

    void findLostDumps() {
        for (const Blockage& blockage : graph_.blockages) {
            if (blockage.awaited.empty() && blockage.finished.empty() && !blockage.lost.empty())
                report(blockage, FindingKind::MissingDump, blockage.lost);
        }
        // Where dumps state no members, a lost rank may belong to any group.
        for (const Blockage& blockage : graph_.blockages) {
            const bool membersUnknown = study_.groupOf(blockage.collective).stated.members.empty();
            if (findings_.empty() && membersUnknown && blockage.awaited.empty() &&
                !graph_.lostRanks.empty())
                report(blockage, FindingKind::MissingDump, graph_.lostRanks);
        }
    }

    /// Everyone arrived. That is a fault only if others wait on it or time ran out: a healthy job
    /// that is dumped in mid-step looks the same.
    void findStuckInside() {
        const bool timedOut = std::ranges::any_of(view_.attempt().traces, [&](std::uint32_t trace) {
            return !view_.job().trace(trace).timeouts.empty();
        });
        for (const Blockage& blockage : graph_.blockages) {
            const bool isAwaited = std::ranges::any_of(
                blockage.inside, [&](int rank) { return graph_.awaitedBy.contains(rank); });
            if (!blockage.awaited.empty() || (!isAwaited && !timedOut && !blockage.timedOut))
                continue;
            const bool everyone = blockage.inside.size() == graph_.dumpCount;
            report(blockage,
                   blockage.finished.empty() ? FindingKind::StuckCollective
                                             : FindingKind::StuckBehindPeers,
                   everyone ? std::vector<int>() : blockage.inside);
        }
        if (!findings_.empty()) return;
        Finding finding =
            findingAbout(study_, graph_.blockages.front().collective, FindingKind::InFlight);
        finding.figures = HangFigures{waitAt(graph_.blockages.front())};
        findings_.push_back(std::move(finding));
    }

    const AttemptView& view_;
    const Study& study_;
    WaitGraph graph_;
    std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> findHangs(const AttemptView& view) {
    return HangFinder(view).run();
}

}  // namespace ranklane
