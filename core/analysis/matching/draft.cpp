#include "core/analysis/matching/draft.h"

#include <map>
#include <unordered_map>

#include "core/base/parallel.h"

namespace ranklane::matching {

Draft::Draft(const Job& whole) : job(whole), calls(whole.workers().size()) {
    for (const auto& trace : job.traces()) {
        result.ofGroup.emplace_back(trace->processGroups.size(), kNone);
        result.ofCall.emplace_back(trace->calls.size(), kNone);
    }
    for (AttemptId id = 0; id < job.attempts().size(); ++id) {
        resolveGroups(job.attempts()[id]);
        std::vector<std::uint32_t> byTime = job.attempts()[id].traces;
        std::ranges::stable_sort(byTime, {},
                                 [&](std::uint32_t t) { return job.trace(t).view.start; });
        // Files that share a worker have to take turns.
        const bool isOneEach = std::ranges::all_of(
            job.workersOf(id), [](const Worker& worker) { return worker.captures.size() == 1; });
        if (isOneEach)
            parallelForMany(byTime.size(), [&](std::size_t i) { tagCalls(byTime[i], id); });
        else
            std::ranges::for_each(byTime, [&](std::uint32_t t) { tagCalls(t, id); });
    }
}

void Draft::tagCalls(std::uint32_t index, AttemptId attempt) {
    const Trace& trace = job.trace(index);
    for (std::uint32_t c = 0; c < trace.calls.size(); ++c) {
        const CollectiveCall& call = trace.calls[c];
        const GroupRef part{index, trace.groupOf(call.lane)};
        if (job.attemptOf(part) != attempt) continue;
        const CallShape& shape = trace.shapes[call.shape];
        const Tagged tagged{{index, c},
                            shape.group == kNone ? kNone : result.ofGroup[index][shape.group],
                            call.seq};
        WorkerCalls& own = calls[job.workerOf(part)];
        if (job.isSuperseded(part, call.start, !call.finished())) {
            own.superseded.push_back(tagged);
        } else if (shape.evidence == Evidence::Recorder) {
            if (own.recorded.empty() && trace.groups.size() == 1)
                own.recorded.reserve(trace.calls.size());
            own.recorded.push_back(tagged);
        } else {
            if (own.profiled.empty() || own.profiled.back().ref.trace != index)
                own.profiles.push_back(trace.view);
            own.profiled.push_back(tagged);
        }
    }
}

/// Split groups can share a name, so members count too. A file that states none takes the first
/// group of that name which holds its rank.
void Draft::resolveGroups(const Attempt& attempt) {
    struct Namesakes {
        std::unordered_map<const void*, std::uint32_t> byMembers;
        std::vector<std::uint32_t> inOrder;
    };
    std::map<std::string_view, Namesakes> known;
    const auto resolve = [&](const ProcessGroup& own, std::optional<int> rank) {
        Namesakes& sameName = known[own.name];
        if (own.members.empty()) {
            for (const std::uint32_t group : sameName.inOrder) {
                if (!rank || result.groups[group].stated.members.contains(*rank)) return group;
            }
        }
        const auto [entry, isNew] = sameName.byMembers.try_emplace(
            own.members.identity(), static_cast<std::uint32_t>(result.groups.size()));
        if (isNew) {
            sameName.inOrder.push_back(entry->second);
            result.groups.push_back({own});
        }
        return entry->second;
    };
    for (const bool withMembers : {true, false}) {
        for (const std::uint32_t t : attempt.traces) {
            const Trace& trace = job.trace(t);
            for (std::size_t g = 0; g < trace.processGroups.size(); ++g) {
                const ProcessGroup& own = trace.processGroups[g];
                if (own.members.empty() == withMembers) continue;
                result.ofGroup[t][g] = resolve(own, trace.groups.back().rank);
                ProcessGroup& stated = result.groups[result.ofGroup[t][g]].stated;
                stated.lastCompleted = stated.lastEnqueued = std::nullopt;
                for (const auto trait : {&ProcessGroup::hasTransfers, &ProcessGroup::hidesTransfers,
                                         &ProcessGroup::numbersBatches, &ProcessGroup::timesStarts,
                                         &ProcessGroup::runsOnHost})
                    stated.*trait = stated.*trait || own.*trait;
                if (!stated.size) stated.size = own.size;
                if (stated.description.empty()) stated.description = own.description;
            }
        }
    }
}

CollectiveId Draft::open(std::uint32_t group, std::int64_t seq, MatchedBy how) {
    result.collectives.push_back({.seq = seq, .group = group, .matchedBy = how});
    return static_cast<CollectiveId>(result.collectives.size() - 1);
}

std::uint32_t Draft::addUnnamedGroup() {
    result.groups.emplace_back();
    return static_cast<std::uint32_t>(result.groups.size() - 1);
}

}  // namespace ranklane::matching
