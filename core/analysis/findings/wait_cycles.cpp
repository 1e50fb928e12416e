#include "core/analysis/findings/wait_cycles.h"

#include <set>

#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

/// The rank's first unfinished call that some member with a dump has not even enqueued. `awaited`
/// holds only those members.
std::optional<Blockage> firstStarvedCall(const AttemptView& view, const WaitGraph& graph,
                                         int rank) {
    const std::uint32_t trace = graph.dumps.at(rank).trace;
    const std::vector<CollectiveCall>& calls = view.job().trace(trace).calls;
    for (std::uint32_t c = 0; c < calls.size(); ++c) {
        if (calls[c].finished()) continue;
        Blockage blockage = describeBlockage(view, graph, view.study.matching().idOf({trace, c}));
        const std::vector<int> enqueued = view.study.ranksOf(blockage.collective);
        std::erase_if(blockage.awaited,
                      [&](int member) { return std::ranges::binary_search(enqueued, member); });
        blockage.inside = enqueued;
        if (!blockage.awaited.empty()) return blockage;
    }
    return std::nullopt;
}

}  // namespace

/// Peels off the blockages that wait for no rank that is left, or for whose ranks none waits.
WaitCycle findCycle(const WaitGraph& graph, const std::vector<int>& explained) {
    std::set<std::size_t> left;
    for (std::size_t i = 0; i < graph.blockages.size(); ++i) left.insert(i);
    for (const std::size_t index : graph.behind(explained)) left.erase(index);
    const auto linked = [&](const std::vector<int>& ranks,
                            const std::map<int, std::vector<std::size_t>>& edges) {
        return std::ranges::any_of(ranks, [&](int rank) {
            const auto found = edges.find(rank);
            return found != edges.end() && std::ranges::any_of(found->second, [&](std::size_t i) {
                       return left.contains(i);
                   });
        });
    };
    for (std::size_t before = 0; before != left.size();) {
        before = left.size();
        for (auto each = left.begin(); each != left.end();) {
            const Blockage& blockage = graph.blockages[*each];
            const bool inCycle = linked(blockage.awaited, graph.blockedAt) &&
                                 linked(blockage.inside, graph.awaitedBy);
            each = inCycle ? std::next(each) : left.erase(each);
        }
    }
    WaitCycle cycle;
    for (const std::size_t index : left) {
        cycle.blockages.push_back(&graph.blockages[index]);
        for (const int rank : graph.blockages[index].inside) {
            if (linked({rank}, graph.awaitedBy)) cycle.ranks.push_back(rank);
        }
    }
    sortUnique(cycle.ranks);
    return cycle;
}

std::optional<Blockage> findStopBehindCycle(const AttemptView& view, const WaitGraph& graph,
                                            const WaitCycle& cycle) {
    constexpr std::size_t kMostRanksAsked = 256;
    if (cycle.ranks.size() > kMostRanksAsked) return std::nullopt;
    std::optional<Blockage> found;
    for (const int rank : cycle.ranks) {
        std::optional<Blockage> starved = firstStarvedCall(view, graph, rank);
        if (!starved || starved->awaited.size() > kMostRanksAsked) continue;
        std::erase_if(starved->awaited, [&](int member) {
            return !graph.dumps.at(member).onlyTransfers || firstStarvedCall(view, graph, member);
        });
        if (starved->awaited.empty()) continue;
        if (found && found->awaited != starved->awaited) return std::nullopt;
        if (!found || starved->inside.size() < found->inside.size()) found = std::move(starved);
    }
    return found;
}

}  // namespace ranklane
