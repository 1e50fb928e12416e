#include "core/analysis/findings/wait_graph.h"

#include <set>

#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

/// `pg_status` also counts sends and receives. In a group that has them it is believed only if it
/// lies this close to the collective, as it must when another member is stuck there.
constexpr std::int64_t kStatusWindow = 8;

struct Progress {
    std::optional<std::int64_t> latestEntry;
    std::optional<std::int64_t> lastCompleted;
};

struct Dump {
    std::map<std::uint32_t, Progress> groups;
    std::set<CollectiveId> blockedAt;
};

class GraphBuilder {
public:
    explicit GraphBuilder(const AttemptView& view)
        : view_(view), study_(view.study), job_(view.job()) {}

    WaitGraph run() {
        const int world = view_.leastWorldSize();
        for (const Worker& worker : view_.workers()) {
            const std::optional<int> rank = job_.ranks()[worker.slot].number;
            if (rank && worker.dump && !job_.trace(worker.dump->trace).cutOff)
                readDump(*worker.dump, dumps_[*rank]);
        }
        graph_.dumpCount = dumps_.size();
        for (int rank = 0; rank < world; ++rank) {
            if (!dumps_.contains(rank)) graph_.lostRanks.push_back(rank);
        }
        std::set<std::pair<Nanos, CollectiveId>> blocked;
        for (const auto& [rank, dump] : dumps_) {
            for (const CollectiveId id : dump.blockedAt)
                blocked.emplace(study_.figures[id].firstArrival, id);
        }
        for (const auto& [arrival, id] : blocked) addBlockage(id, world);
        return std::move(graph_);
    }

private:
    void readDump(GroupRef part, Dump& dump) {
        const std::uint32_t index = part.trace;
        const Trace& trace = job_.trace(index);
        const std::vector<std::uint32_t>& jobGroups = study_.matching().ofGroup[index];
        for (std::size_t g = 0; g < jobGroups.size(); ++g)
            dump.groups[jobGroups[g]].lastCompleted = trace.processGroups[g].lastCompleted;
        const CollectiveCall* oldest = nullptr;
        for (std::uint32_t c = 0; c < trace.calls.size(); ++c) {
            const CollectiveCall& call = trace.calls[c];
            const CallShape& shape = trace.shapes[call.shape];
            if (shape.group == kNone) continue;
            const bool p2p = isPointToPoint(shape.op);
            Progress& progress = dump.groups[jobGroups[shape.group]];
            if (p2p)
                groupsWithP2p_.insert(jobGroups[shape.group]);
            else
                progress.latestEntry = std::max(progress.latestEntry.value_or(kNoSeq), call.seq);
            if (call.finished()) continue;
            const bool sameBatch = oldest != nullptr && p2p &&
                                   isPointToPoint(trace.shapes[oldest->shape].op) &&
                                   oldest->lane == call.lane && oldest->seq == call.seq;
            if (oldest == nullptr || sameBatch)
                dump.blockedAt.insert(study_.matching().idOf({index, c}));
            if (oldest == nullptr) oldest = &call;
        }
    }

    std::vector<int> expectedIn(CollectiveId id, int world) const {
        const JobGroup& group = study_.groupOf(id);
        const CallShape& shape = job_.shape(study_.members(id).front().call);
        std::vector<int> ranks = study_.ranksOf(id);
        if (isPointToPoint(shape.op)) {
            if (shape.peer) ranks.push_back(*shape.peer);
        } else if (group.stated.members.empty() && group.stated.isDefault()) {
            for (int rank = 0; rank < world; ++rank) ranks.push_back(rank);
        } else {
            std::ranges::copy(ranksOfGroup(study_, group), std::back_inserter(ranks));
        }
        sortUnique(ranks);
        return ranks;
    }

    /// Ring buffers wrap and some dumps keep only unfinished entries, so an absent one may be done.
    bool hasPassed(const Dump& dump, const Collective& collective) const {
        const auto found = dump.groups.find(collective.group);
        if (found == dump.groups.end() || collective.op == Op::SendRecv ||
            isPointToPoint(collective.op))
            return false;
        const Progress& progress = found->second;
        if (progress.latestEntry) return *progress.latestEntry > collective.seq;
        if (!progress.lastCompleted || *progress.lastCompleted < collective.seq) return false;
        return !groupsWithP2p_.contains(collective.group) ||
               *progress.lastCompleted - collective.seq <= kStatusWindow;
    }

    void addBlockage(CollectiveId id, int world) {
        Blockage blockage{id};
        std::map<int, CallState> states;
        for (const Member& member : study_.members(id)) {
            const CallState state = job_.call(member.call).state;
            if (const auto number = job_.ranks()[member.slot].number) states[*number] = state;
            blockage.timedOut = blockage.timedOut || state == CallState::TimedOut;
        }
        const std::size_t index = graph_.blockages.size();
        for (const int rank : expectedIn(id, world)) {
            const auto dump = dumps_.find(rank);
            const auto state = states.find(rank);
            if (dump == dumps_.end()) {
                blockage.lost.push_back(rank);
            } else if (dump->second.blockedAt.contains(id)) {
                blockage.inside.push_back(rank);
                graph_.blockedAt[rank].push_back(index);
            } else if (state != states.end() ? state->second == CallState::Finished
                                             : hasPassed(dump->second, study_.collective(id))) {
                blockage.finished.push_back(rank);
            } else {
                blockage.awaited.push_back(rank);
                graph_.awaitedBy[rank].push_back(index);
            }
        }
        graph_.blockages.push_back(std::move(blockage));
    }

    const AttemptView& view_;
    const Study& study_;
    const Job& job_;
    std::map<int, Dump> dumps_;
    std::set<std::uint32_t> groupsWithP2p_;
    WaitGraph graph_;
};

}  // namespace

bool WaitGraph::waitsForAnyone(int rank) const {
    const auto own = blockedAt.find(rank);
    return own != blockedAt.end() && std::ranges::any_of(own->second, [&](std::size_t i) {
               return !blockages[i].awaited.empty();
           });
}

std::vector<std::size_t> WaitGraph::behind(const std::vector<int>& ranks) const {
    std::vector<std::size_t> found;
    std::vector<bool> taken(blockages.size());
    const auto addWaitersOf = [&](int rank) {
        const auto waiters = awaitedBy.find(rank);
        if (waiters == awaitedBy.end()) return;
        for (const std::size_t index : waiters->second) {
            if (!taken[index]) found.push_back(index);
            taken[index] = true;
        }
    };
    std::ranges::for_each(ranks, addWaitersOf);
    for (std::size_t next = 0; next < found.size();)
        std::ranges::for_each(blockages[found[next++]].inside, addWaitersOf);
    return found;
}

WaitGraph buildWaitGraph(const AttemptView& view) {
    return GraphBuilder(view).run();
}

}  // namespace ranklane
