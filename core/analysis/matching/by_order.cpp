#include <map>

#include "core/analysis/matching/draft.h"
#include "core/analysis/matching/order_alignment.h"

namespace ranklane::matching {
namespace {

TimedCall timed(const Job& job, CallRef ref) {
    const CollectiveCall& call = job.call(ref);
    const CallShape& shape = job.shape(ref);
    const bool sizesMayDiffer = shape.op == Op::AllToAll || shape.op == Op::SendRecv ||
                                shape.op == Op::Gather || shape.op == Op::Scatter;
    return {call.start, call.start + call.duration().value_or(0), shape.op,
            sizesMayDiffer ? -1 : shape.bytes().value_or(-1)};
}

/// One rank's calls in one group or, where no group is named, on one stream.
struct Queue {
    RankSlot slot = 0;
    std::string_view laneId;
    std::vector<CallRef> refs;
    std::vector<TimedCall> calls;
    std::optional<Alignment> alignment;

    void add(const Job& job, CallRef ref) {
        refs.push_back(ref);
        calls.push_back(timed(job, ref));
    }
};

/// Queues that are aligned to the first of them.
using Cluster = std::vector<Queue*>;

void commit(Draft& draft, const Cluster& cluster, std::uint32_t group) {
    const bool confirmed = std::ranges::all_of(cluster, [](const Queue* queue) {
        return !queue->alignment || queue->alignment->confirmed;
    });
    std::map<std::ptrdiff_t, CollectiveId> atPosition;
    for (const Queue* queue : cluster) {
        std::ptrdiff_t position = queue->alignment ? queue->alignment->shift : 0;
        for (const CallRef ref : queue->refs) {
            const auto [entry, isNew] = atPosition.try_emplace(position++);
            if (isNew)
                entry->second =
                    draft.open(group, kNoSeq,
                               confirmed ? MatchedBy::ConfirmedOrder : MatchedBy::UnconfirmedOrder);
            draft.join(ref, entry->second);
        }
    }
}

/// Each queue joins the cluster that it fits best and that lacks its rank, or starts its own.
std::vector<Cluster> cluster(const Job& job, const std::vector<Queue*>& queues,
                             bool onlyConfirmed) {
    std::vector<Cluster> clusters;
    for (Queue* next : queues) {
        Queue& queue = *next;
        Cluster* best = nullptr;
        const auto cost = [&](const Cluster& each, const Alignment& fit) {
            return std::tuple(!fit.confirmed,
                              !fit.confirmed && each.front()->laneId != queue.laneId, fit.spread);
        };
        for (Cluster& each : clusters) {
            if (job.ranks()[each.front()->slot].copy != job.ranks()[queue.slot].copy ||
                std::ranges::find(each, queue.slot, &Queue::slot) != each.end()) {
                continue;
            }
            const auto fit = alignByOrder(each.front()->calls, queue.calls);
            if (fit && (fit->confirmed || !onlyConfirmed) &&
                (best == nullptr || !queue.alignment ||
                 cost(each, *fit) < cost(*best, *queue.alignment))) {
                best = &each;
                queue.alignment = fit;
            }
        }
        (best != nullptr ? *best : clusters.emplace_back()).push_back(&queue);
    }
    return clusters;
}

/// Streams of different groups do the same things at about the same times. So where the group is
/// unknown, sure matches come first, and only what is left over may match unconfirmed.
std::vector<Cluster> clusterAll(const Job& job, std::vector<Queue>& queues, bool mayBeManyGroups) {
    std::vector<Queue*> longestFirst;
    for (Queue& queue : queues) longestFirst.push_back(&queue);
    std::ranges::stable_sort(longestFirst, std::greater(),
                             [](const Queue* queue) { return queue->calls.size(); });
    std::vector<Cluster> clusters = cluster(job, longestFirst, mayBeManyGroups);
    if (!mayBeManyGroups) return clusters;
    std::vector<Queue*> alone;
    std::erase_if(clusters, [&](const Cluster& each) {
        if (each.size() == 1) alone.push_back(each.front());
        return each.size() == 1;
    });
    std::ranges::move(cluster(job, alone, false), std::back_inserter(clusters));
    return clusters;
}

/// How the i-th receive maps to the (i + shift)-th send, in dumps. A ring buffer may have lost the
/// start of either list; but both sides finish a transfer together, so their ends line up.
std::ptrdiff_t shiftInDumps(const Job& job, const Queue& sends, const Queue& receives) {
    if (job.trace(sends.refs.front().trace).holdsFirstCall &&
        job.trace(receives.refs.front().trace).holdsFirstCall)
        return 0;
    const auto finished = [&](const Queue& queue) {
        return std::ranges::count_if(queue.refs,
                                     [&](CallRef ref) { return job.call(ref).finished(); });
    };
    return finished(sends) - finished(receives);
}

std::optional<int> peerOf(const Draft& draft, const Tagged& call, int own) {
    if (const auto peer = draft.job.shape(call.ref).peer) return peer;
    const RankList* members =
        call.group == kNone ? nullptr : &draft.result.groups[call.group].stated.members;
    if (members != nullptr && members->size() == 2) return (*members)[(*members)[0] == own ? 1 : 0];
    return draft.job.worldSize() == 2 ? std::optional(1 - own) : std::nullopt;
}

}  // namespace

void pairSendsWithReceives(Draft& draft) {
    const Job& job = draft.job;
    // By copy, whether from dumps, group, sender and receiver.
    std::map<std::tuple<int, bool, std::uint32_t, int, int>, std::pair<Queue, Queue>> channels;
    for (RankSlot slot = 0; slot < draft.calls.size(); ++slot) {
        const JobRank& rank = job.ranks()[slot];
        if (!rank.number) continue;
        for (const auto* list : {&draft.calls[slot].profiled, &draft.calls[slot].recorded}) {
            const bool recorded = list == &draft.calls[slot].recorded;
            for (const Tagged& call : *list) {
                const Op op = job.shape(call.ref).op;
                const auto peer =
                    isPointToPoint(op) ? peerOf(draft, call, *rank.number) : std::nullopt;
                if (!peer || peer == rank.number) continue;
                if (op == Op::Send)
                    channels[{rank.copy, recorded, call.group, *rank.number, *peer}].first.add(
                        job, call.ref);
                else
                    channels[{rank.copy, recorded, call.group, *peer, *rank.number}].second.add(
                        job, call.ref);
            }
        }
    }
    for (const auto& [key, channel] : channels) {
        const auto& [sends, receives] = channel;
        if (sends.refs.empty() || receives.refs.empty()) continue;
        const auto fit = std::get<1>(key) ? Alignment{shiftInDumps(job, sends, receives)}
                                          : alignByOrder(sends.calls, receives.calls);
        if (!fit) continue;
        const std::uint32_t group =
            std::get<2>(key) == kNone ? draft.addUnnamedGroup() : std::get<2>(key);
        for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(0, -fit->shift);
             i < std::ssize(receives.refs) && i + fit->shift < std::ssize(sends.refs); ++i) {
            const CallRef send = sends.refs[static_cast<std::size_t>(i + fit->shift)];
            const CollectiveId pair = draft.open(group, job.call(send).seq, MatchedBy::PeerOrder);
            draft.join(send, pair);
            draft.join(receives.refs[static_cast<std::size_t>(i)], pair);
        }
    }
}

void matchByOrder(Draft& draft) {
    const Job& job = draft.job;
    std::map<std::pair<std::uint32_t, Evidence>, std::vector<Queue>> queuesOfGroup;
    for (RankSlot slot = 0; slot < draft.calls.size(); ++slot) {
        std::map<std::tuple<std::uint32_t, Evidence, std::uint32_t, LaneId>, Queue> own;
        for (const Tagged& call : draft.calls[slot].profiled) {
            const CallShape& shape = job.shape(call.ref);
            if (draft.isMatched(call.ref) || isPointToPoint(shape.op)) continue;
            // gloo hands calls to whichever thread is free, so its threads are no queues.
            const bool byStream = call.group == kNone && shape.evidence == Evidence::Kernel;
            const LaneId lane = job.call(call.ref).lane;
            Queue& queue =
                own[{call.group, shape.evidence, call.ref.trace, byStream ? lane : kNone}];
            queue.slot = slot;
            if (byStream) queue.laneId = job.trace(call.ref.trace).lanes[lane].id;
            queue.add(job, call.ref);
        }
        for (auto& [key, queue] : own)
            queuesOfGroup[{std::get<0>(key), std::get<1>(key)}].push_back(std::move(queue));
    }
    for (auto& [key, queues] : queuesOfGroup) {
        for (const Cluster& each :
             clusterAll(job, queues, key.first == kNone && key.second == Evidence::Kernel)) {
            const std::uint32_t group = key.first != kNone ? key.first : draft.addUnnamedGroup();
            const bool holdsEveryRank = key.first == kNone && job.worldSize() == std::ssize(each);
            if (holdsEveryRank && (each.size() <= 2 ||
                                   (each.back()->alignment && each.back()->alignment->confirmed))) {
                draft.result.groups[group].stated.size = job.worldSize();
            }
            commit(draft, each, group);
        }
    }
}

}  // namespace ranklane::matching
