#include "core/analysis/matching/draft.h"

#include <map>

namespace ranklane::matching {

Draft::Draft(const Job& whole) : job(whole), calls(whole.ranks().size()) {
    resolveGroups();
    for (std::uint32_t t = 0; t < job.traces().size(); ++t) {
        const Trace& trace = job.trace(t);
        result.ofCall.emplace_back(trace.calls.size(), kNone);
        for (std::uint32_t c = 0; c < trace.calls.size(); ++c) {
            const CollectiveCall& call = trace.calls[c];
            const CallShape& shape = trace.shapes[call.shape];
            RankCalls& own = calls[job.slotOf(t, call.lane)];
            (shape.evidence == Evidence::Recorder ? own.recorded : own.profiled)
                .push_back({{t, c},
                            shape.group == kNone ? kNone : result.ofGroup[t][shape.group],
                            call.seq});
        }
    }
}

/// Split groups can share a name, so members count too. A second file that claims a rank is from
/// another run or time, and is matched only with other such files.
void Draft::resolveGroups() {
    std::map<std::pair<int, std::string_view>, std::map<std::vector<int>, std::uint32_t>> known;
    for (const auto& trace : job.traces())
        result.ofGroup.emplace_back(trace->processGroups.size(), kNone);
    for (const bool withMembers : {true, false}) {
        for (std::uint32_t t = 0; t < job.traces().size(); ++t) {
            const JobRank& rank = job.ranks()[job.slotOf(
                GroupRef{t, static_cast<std::uint32_t>(job.trace(t).groups.size() - 1)})];
            for (std::size_t g = 0; g < job.trace(t).processGroups.size(); ++g) {
                const ProcessGroup& own = job.trace(t).processGroups[g];
                if (own.members.empty() == withMembers) continue;
                auto& sameName = known[{rank.copy, own.name}];
                auto found = withMembers
                                 ? sameName.find(own.members.all())
                                 : std::ranges::find_if(sameName, [&](const auto& entry) {
                                       return !rank.number ||
                                              std::ranges::count(entry.first, *rank.number) > 0;
                                   });
                if (found == sameName.end()) {
                    found = sameName.try_emplace(own.members.all(), result.groups.size()).first;
                    if (found->second == result.groups.size()) result.groups.push_back({own});
                }
                ProcessGroup& stated = result.groups[found->second].stated;
                stated.lastCompleted.reset();
                if (!stated.size) stated.size = own.size;
                if (stated.description.empty()) stated.description = own.description;
                result.ofGroup[t][g] = found->second;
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
