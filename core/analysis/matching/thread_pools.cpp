#include <map>

#include "core/analysis/matching/draft.h"

namespace ranklane::matching {
namespace {

constexpr std::size_t kMostPeersAsked = 8;
constexpr double kLeastShareMet = 0.9;

using Pool = std::vector<Tagged*>;
/// By trace, then in the order in which the threads were started.
using Pools = std::map<std::uint32_t, std::map<std::uint32_t, Pool>>;

/// Members of a collective are inside it together, so nearly all calls must meet one of `other`.
bool runsWith(const Job& job, const Pool& own, const Pool& other) {
    const TimeRange recorded = job.trace(other.front()->ref.trace).view;
    std::size_t asked = 0;
    std::size_t met = 0;
    auto next = other.begin();
    for (const Tagged* each : own) {
        const CollectiveCall& call = job.call(each->ref);
        if (!recorded.contains(call.start)) continue;
        while (next != other.end() && job.call((*next)->ref).end < call.start) ++next;
        ++asked;
        if (next != other.end() && job.call((*next)->ref).start <= call.end) ++met;
    }
    return met > 0 && static_cast<double>(met) >= kLeastShareMet * static_cast<double>(asked);
}

/// Whether the loaded members of `group`, of which there must be one, have a pool like `pool`.
bool allTakePart(const Job& job, const Pools& pools, const Pool& pool, const ProcessGroup& group) {
    const GroupRef own = job.partOf(pool.front()->ref);
    const std::size_t stride = group.members.size() / kMostPeersAsked + 1;
    bool anyLoaded = false;
    for (std::size_t i = 0; i < group.members.size(); i += stride) {
        const auto worker = job.workerOfRank(group.members[i], job.attemptOf(own));
        if (!worker || worker == job.workerOf(own)) continue;
        for (const GroupRef part : job.workers()[*worker].captures) {
            const auto theirs = pools.find(part.trace);
            if (theirs == pools.end() || job.windowOf(part) != job.windowOf(own)) continue;
            if (std::ranges::none_of(theirs->second, [&](const auto& each) {
                    return runsWith(job, pool, each.second);
                }))
                return false;
            anyLoaded = true;
        }
    }
    return anyLoaded || job.attempts()[job.attemptOf(own)].worldSize == 1;
}

}  // namespace

/// Groups start their threads as they are made, so as many pools as groups pair off in order. Where
/// some were not used, a pool takes the largest free group whose members all run with it.
void nameThreadPools(Draft& draft) {
    const Job& job = draft.job;
    Pools pools;
    for (WorkerCalls& own : draft.calls) {
        for (Tagged& call : own.profiled) {
            const std::uint32_t pool = job.shape(call.ref).pool;
            if (pool > 0 && call.group == kNone) pools[call.ref.trace][pool].push_back(&call);
        }
    }
    for (const auto& [trace, own] : pools) {
        std::vector<std::uint32_t> groups;
        for (std::size_t g = 0; g < job.trace(trace).processGroups.size(); ++g) {
            if (job.trace(trace).processGroups[g].runsOnHost)
                groups.push_back(draft.result.ofGroup[trace][g]);
        }
        const auto statedOf = [&](std::uint32_t id) -> const ProcessGroup& {
            return draft.result.groups[id].stated;
        };
        const bool pairOff = groups.size() == own.size();
        if (!pairOff)
            std::ranges::stable_sort(groups, std::greater(),
                                     [&](std::uint32_t id) { return statedOf(id).size; });
        for (const auto& entry : own) {
            const Pool& pool = entry.second;
            const auto group = std::ranges::find_if(groups, [&](std::uint32_t id) {
                return pairOff || allTakePart(job, pools, pool, statedOf(id));
            });
            if (group == groups.end()) continue;
            for (Tagged* call : pool) call->group = *group;
            groups.erase(group);
        }
    }
}

}  // namespace ranklane::matching
