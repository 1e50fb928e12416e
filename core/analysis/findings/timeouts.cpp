#include <map>
#include <set>

#include "core/analysis/findings/finders.h"
#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

struct Reports {
    std::uint32_t trace = 0;
    const Timeout* first = nullptr;
    std::vector<int> ranks;
};

}  // namespace

std::vector<Finding> findTimeouts(const AttemptView& view) {
    const Job& job = view.job();
    std::map<std::pair<std::int64_t, Op>, Reports> bySeq;
    std::set<int> reporting;
    for (const std::uint32_t t : view.attempt().traces) {
        for (const Timeout& timeout : job.trace(t).timeouts) {
            if (job.attemptOf(job.partOf(t, timeout.lane)) != view.id) continue;
            Reports& reports = bySeq[{timeout.seq, timeout.op}];
            if (reports.first == nullptr || reports.first->group.empty())
                std::tie(reports.trace, reports.first) = std::pair(t, &timeout);
            if (!timeout.rank) continue;
            reports.ranks.push_back(*timeout.rank);
            reporting.insert(*timeout.rank);
        }
    }
    std::vector<int> silent;
    for (int rank = 0, world = view.leastWorldSize(); rank < world; ++rank) {
        if (!reporting.contains(rank)) silent.push_back(rank);
    }

    std::vector<Finding> findings;
    for (auto& [key, reports] : bySeq) {
        sortUnique(reports.ranks);
        const Timeout& timeout = *reports.first;
        Finding finding{
            .kind = FindingKind::Timeout,
            .victims = reports.ranks,
            .seq = timeout.seq,
            .trace = reports.trace,
            .lane = timeout.lane,
            .range = {timeout.time, timeout.time + std::clamp<Nanos>(timeout.timeoutMs.value_or(0),
                                                                     0, 1'000'000'000) *
                                                       kMillisecond}};
        if (!timeout.group.empty()) finding.group = timeout.group;
        finding.figures = TimeoutFigures{
            timeout.op, timeout.timeoutMs ? std::optional(finding.range.length()) : std::nullopt};
        // Only the default group's members are known, and a few logs of many prove nothing.
        const bool inDefaultGroup = timeout.group.empty() || timeout.group == "0";
        if (inDefaultGroup && silent.size() <= reporting.size()) finding.ranks = silent;
        findings.push_back(std::move(finding));
    }
    std::ranges::stable_sort(findings, std::greater(),
                             [](const Finding& each) { return each.victims.size(); });
    return findings;
}

}  // namespace ranklane
