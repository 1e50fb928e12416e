#include "core/analysis/matching/matching.h"

#include <array>
#include <unordered_map>

#include "core/analysis/matching/draft.h"
#include "core/base/parallel.h"

namespace ranklane {
namespace {

using namespace matching;

/// Where every profile shows exactly the calls that its rank's dump recorded during it, they take
/// the dump's groups and sequence numbers. All ranks or none: the two kinds would not match.
void adoptSequencesFromDumps(Draft& draft, const Attempt& attempt) {
    const Job& job = draft.job;
    std::vector<std::pair<Tagged*, const Tagged*>> pairs;
    for (WorkerCalls& own :
         std::span(draft.calls).subspan(attempt.firstWorker, attempt.workerCount)) {
        auto entry = own.recorded.begin();
        const auto nextEntry = [&]() -> const Tagged* {
            while (entry != own.recorded.end() && (!own.isProfiledAt(job.call(entry->ref).start) ||
                                                   isPointToPoint(job.shape(entry->ref).op)))
                ++entry;
            return entry == own.recorded.end() ? nullptr : &*entry++;
        };
        for (Tagged& call : own.profiled) {
            const CallShape& shape = job.shape(call.ref);
            if (isPointToPoint(shape.op)) continue;
            const Tagged* record = nextEntry();
            if (record == nullptr || call.seq != kNoSeq || job.shape(record->ref).op != shape.op)
                return;
            if (shape.inputElements && shape.inputElements != job.shape(record->ref).inputElements)
                return;
            if (call.group != kNone && call.group != record->group) return;
            if (record->group != kNone && draft.result.groups[record->group].stated.numbersBatches)
                return;
            pairs.emplace_back(&call, record);
        }
        if (nextEntry() != nullptr) return;
    }
    for (const auto& [call, record] : pairs) *call = {call->ref, record->group, record->seq};
}

void matchBySequence(Draft& draft, std::vector<Tagged> WorkerCalls::*list) {
    // A rank that repeats a number, as a batch of several kernels does, moves on to a successor.
    struct Link {
        WorkerId lastWorker = kNone;
        CollectiveId successor = kNone;
    };
    std::vector<std::unordered_map<std::int64_t, CollectiveId>> ofGroup(draft.result.groups.size());
    std::vector<Link> links(draft.result.collectives.size());
    for (WorkerId worker = 0; worker < draft.calls.size(); ++worker) {
        for (const Tagged& call : draft.calls[worker].*list) {
            if (call.group == kNone || call.seq == kNoSeq ||
                isPointToPoint(draft.job.shape(call.ref).op) ||
                draft.result.groups[call.group].stated.numbersBatches)
                continue;
            const auto open = [&] {
                links.emplace_back();
                return draft.open(call.group, call.seq, MatchedBy::Sequence);
            };
            const auto [entry, isNew] = ofGroup[call.group].try_emplace(call.seq);
            if (isNew) entry->second = open();
            CollectiveId id = entry->second;
            for (int hops = 0; links[id].lastWorker == worker && hops < 64; ++hops) {
                const CollectiveId successor =
                    links[id].successor == kNone ? open() : links[id].successor;
                id = links[id].successor = successor;
            }
            if (links[id].lastWorker == worker) continue;
            links[id].lastWorker = worker;
            draft.join(call.ref, id);
        }
    }
}

template <class Visit>
void forEachCall(Draft& draft, Visit visit) {
    for (WorkerId worker = 0; worker < draft.calls.size(); ++worker) {
        for (const Tagged& call : draft.calls[worker].profiled) visit(worker, call);
        for (const Tagged& call : draft.calls[worker].recorded) visit(worker, call);
        for (const Tagged& call : draft.calls[worker].superseded) visit(worker, call);
    }
}

/// Of the collectives from `first` to before `end`.
void placeMembers(Draft& draft, CollectiveId first, CollectiveId end) {
    Matching& result = draft.result;
    forEachCall(draft, [&](WorkerId worker, const Tagged& call) {
        const CollectiveId id = result.idOf(call.ref);
        if (id < first || id >= end) return;
        Collective& collective = result.collectives[id];
        const CollectiveCall& own = draft.job.call(call.ref);
        result.members[collective.firstMember + collective.memberCount++] = {
            call.ref, draft.job.workers()[worker].slot, worker, own.shape,
            own.start + draft.job.placement(call.ref.trace)};
        collective.attempt = draft.job.workers()[worker].attempt;
        collective.finished = collective.finished && own.finished();
    });
}

void noteWhoWasSeen(Draft& draft) {
    Matching& result = draft.result;
    forEachCall(draft, [&](WorkerId worker, const Tagged& call) {
        const RankSlot slot = draft.job.workers()[worker].slot;
        const Collective& collective = result.collectives[result.idOf(call.ref)];
        std::vector<RankSlot>& seen = result.groups[collective.group].seen;
        if (!collective.superseded && (seen.empty() || seen.back() != slot)) seen.push_back(slot);
    });
}

void gatherMembers(Draft& draft) {
    Matching& result = draft.result;
    std::vector<std::uint32_t> noGroup(draft.job.attempts().size());
    for (std::uint32_t& group : noGroup) group = draft.addUnnamedGroup();
    forEachCall(draft, [&](WorkerId worker, const Tagged& call) {
        if (!draft.isMatched(call.ref))
            draft.join(call.ref,
                       draft.open(call.group == kNone ? noGroup[draft.job.workers()[worker].attempt]
                                                      : call.group,
                                  call.seq, MatchedBy::Nothing));
        ++result.collectives[result.idOf(call.ref)].memberCount;
    });
    std::uint32_t total = 0;
    for (Collective& collective : result.collectives) {
        collective.firstMember = std::exchange(total, total + collective.memberCount);
        collective.memberCount = 0;
    }
    result.members.resize(total);
    for (const WorkerCalls& own : draft.calls) {
        for (const Tagged& call : own.superseded)
            result.collectives[result.idOf(call.ref)].superseded = true;
    }
    // Each part takes a run of collectives with about as many members as the others have.
    constexpr std::uint32_t kFewestInPart = 100'000;
    constexpr int kMostParts = 4;
    const auto parts =
        std::min<std::size_t>(total / kFewestInPart + 1,
                              static_cast<std::size_t>(std::min(availableCores(), kMostParts)));
    const auto firstOf = [&](std::size_t part) {
        const auto first = std::ranges::lower_bound(result.collectives, total * part / parts, {},
                                                    &Collective::firstMember);
        return static_cast<CollectiveId>(first - result.collectives.begin());
    };
    parallelFor(parts,
                [&](std::size_t part) { placeMembers(draft, firstOf(part), firstOf(part + 1)); });
    noteWhoWasSeen(draft);
}

void describe(const Draft& draft, Collective& collective) {
    const Job& job = draft.job;
    std::array<int, static_cast<std::size_t>(Op::Other) + 1> votes{};

    bool profiled = false;
    for (const Member& member : draft.result.membersOf(collective)) {
        const CallShape& shape = job.trace(member.call.trace).shapes[member.shape];
        collective.evidence = shape.evidence;
        // Args say more than a kernel's name, which several operations share.
        if (shape.op != Op::Other)
            votes.at(static_cast<std::size_t>(shape.op)) += shape.dtype.empty() ? 1 : 1024;

        profiled = profiled || draft.calls[member.worker].isProfiledAt(member.start);
    }
    const auto* winner = std::ranges::max_element(votes);
    collective.op = *winner == 0 ? Op::Other : static_cast<Op>(winner - votes.begin());
    if (collective.matchedBy == MatchedBy::PeerOrder) collective.op = Op::SendRecv;
    // Alone at a sequence number that the group's other ranks never reached is a match too.
    const bool othersAbsent = collective.matchedBy == MatchedBy::Sequence && !collective.finished &&
                              draft.result.groups[collective.group].seen.size() > 1;
    if (collective.memberCount == 1 && !othersAbsent) collective.matchedBy = MatchedBy::Nothing;
    collective.repeatsProfile =
        collective.evidence == Evidence::Recorder && collective.finished && profiled;
}

}  // namespace

Matching matchCollectives(const Job& job) {
    Draft draft(job);
    for (const Attempt& attempt : job.attempts()) adoptSequencesFromDumps(draft, attempt);
    matchBySequence(draft, &WorkerCalls::recorded);
    matchBySequence(draft, &WorkerCalls::profiled);
    matchByCount(draft);
    nameThreadPools(draft);
    pairSendsWithReceives(draft);
    matchByOrder(draft);
    gatherMembers(draft);
    parallelForMany(draft.result.collectives.size(),
                    [&](std::size_t id) { describe(draft, draft.result.collectives[id]); });
    return std::move(draft.result);
}

}  // namespace ranklane
