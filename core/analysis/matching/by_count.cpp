#include <map>

#include "core/analysis/matching/draft.h"

namespace ranklane::matching {

/// Members finish a collective together, so the ends of their finished calls line up.
void matchByCount(Draft& draft) {
    const Job& job = draft.job;
    std::map<std::uint32_t, std::map<WorkerId, std::vector<Tagged>>> groups;
    for (WorkerId worker = 0; worker < draft.calls.size(); ++worker) {
        for (const Tagged& call : draft.calls[worker].recorded) {
            if (call.group != kNone && draft.result.groups[call.group].stated.numbersBatches &&
                !isPointToPoint(job.shape(call.ref).op) &&
                job.partOf(call.ref) == job.workers()[worker].dump)
                groups[call.group][worker].push_back(call);
        }
    }
    for (const auto& [group, ofWorker] : groups) {
        const bool allAreWhole = std::ranges::all_of(ofWorker, [&](const auto& each) {
            const Trace& dump = job.trace(each.second.front().ref.trace);
            return dump.holdsFirstCall && job.call(each.second.front().ref).finished();
        });
        std::map<std::ptrdiff_t, CollectiveId> atPosition;
        for (const auto& [worker, calls] : ofWorker) {
            const auto isFinished = [&](const Tagged& call) {
                return job.call(call.ref).finished();
            };
            std::ptrdiff_t position = allAreWhole ? 0 : -std::ranges::count_if(calls, isFinished);
            for (const Tagged& call : calls) {
                const auto [entry, isNew] = atPosition.try_emplace(position++);
                if (isNew) entry->second = draft.open(group, call.seq, MatchedBy::UnconfirmedOrder);
                draft.join(call.ref, entry->second);
            }
        }
    }
}

}  // namespace ranklane::matching
