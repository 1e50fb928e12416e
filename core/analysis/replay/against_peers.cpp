#include "core/analysis/replay/against_peers.h"

#include <cmath>

#include "core/analysis/replay/instances.h"

namespace ranklane {
namespace {

AgainstPeers compareChain(const replay::Graph& graph, const replay::Peers& peers, std::uint32_t c) {
    constexpr std::size_t kMostNames = 4;
    constexpr double kLeastNamed = 0.005;  ///< Of a step.
    const replay::Chain& chain = graph.chains[c];
    AgainstPeers compared{chain.worker};
    std::vector<replay::Peers::Spent> spent;
    for (std::size_t i = 0; i < replay::kOwnUses; ++i) {
        const auto use = static_cast<replay::Use>(i);
        compared.byUse.at(i) = {std::llround(peers.own(c, use)), std::llround(peers.usual(c, use))};
        std::ranges::copy_if(peers.routines(c, use), std::back_inserter(spent), [&](auto each) {
            return each.own - each.usual >= kLeastNamed * static_cast<double>(graph.recordedStep);
        });
    }
    std::ranges::stable_sort(spent, {}, [](auto each) { return each.usual - each.own; });
    spent.resize(std::min(spent.size(), kMostNames));
    for (const replay::Peers::Spent& each : spent) {
        const replay::Task& task = replay::longestOf(chain, each.routine);
        compared.names.push_back({graph.routineOf(chain, task).name,
                                  {std::llround(each.own), std::llround(each.usual)},
                                  {task.start, task.end()}});
    }
    return compared;
}

}  // namespace

std::optional<AgainstPeers> compareWithPeers(const Explanation& explanation, const JobRank& rank) {
    if (!explanation.exists() || explanation.graph->chains.size() < 2) return std::nullopt;
    for (const WorkerId worker : rank.workers) {
        if (const auto chain = explanation.graph->chainOf(worker))
            return compareChain(*explanation.graph, *explanation.peers, *chain);
    }
    return std::nullopt;
}

}  // namespace ranklane
