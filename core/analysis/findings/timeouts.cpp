#include <fmt/format.h>

#include <set>

#include "core/analysis/findings/finders.h"
#include "core/base/sort_unique.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

struct Reports {
    std::uint32_t trace = 0;
    const Timeout* first = nullptr;
    std::vector<int> ranks;
};

}  // namespace

std::vector<Finding> findTimeouts(const Study& study, bool blame) {
    const Job& job = study.job();
    std::map<std::pair<std::int64_t, Op>, Reports> bySeq;
    std::set<int> reporting;
    for (std::uint32_t t = 0; t < job.traces().size(); ++t) {
        for (const Timeout& timeout : job.trace(t).timeouts) {
            Reports& reports = bySeq[{timeout.seq, timeout.op}];
            if (reports.first == nullptr || reports.first->group.empty())
                std::tie(reports.trace, reports.first) = std::pair(t, &timeout);
            if (!timeout.rank) continue;
            reports.ranks.push_back(*timeout.rank);
            reporting.insert(*timeout.rank);
        }
    }
    const std::vector<int> known = job.rankNumbers();
    std::vector<int> silent;
    for (int rank = 0;
         rank < std::max(job.worldSize().value_or(0), known.empty() ? 0 : known.back() + 1);
         ++rank) {
        if (!reporting.contains(rank)) silent.push_back(rank);
    }

    std::vector<Finding> findings;
    for (auto& [key, reports] : bySeq) {
        sortUnique(reports.ranks);
        const Timeout& timeout = *reports.first;
        Finding finding{
            .kind = "timeout",
            .verdict = Verdict::Hang,
            .badge = "no timeout",
            .victims = reports.ranks,
            .seq = timeout.seq,
            .trace = reports.trace,
            .lane = timeout.lane,
            .range = {timeout.time, timeout.time + std::clamp<Nanos>(timeout.timeoutMs.value_or(0),
                                                                     0, 1'000'000'000) *
                                                       kMillisecond}};
        if (!timeout.group.empty()) finding.group = timeout.group;
        finding.message = fmt::format(
            "{} timed out in {} #{}{}.",
            reports.ranks.empty() ? "A rank" : capitalised(nameRanks(reports.ranks)),
            nameOf(timeout.op), timeout.seq,
            timeout.timeoutMs ? " after " + formatDuration(finding.range.length()) : "");
        // Only the default group's members are known, and a few logs of many prove nothing.
        const bool inDefaultGroup = timeout.group.empty() || timeout.group == "0";
        if (blame && inDefaultGroup && !silent.empty() && silent.size() <= reporting.size()) {
            finding.ranks = silent;
            finding.message +=
                fmt::format(" {} reported no timeout, so {} probably never entered it.",
                            capitalised(nameRanks(silent)), agreeing(silent.size(), "it", "they"));
        }
        if (blame)
            finding.details.emplace_back(
                "A log shows only who gave up. Flight Recorder dumps of all ranks would show where "
                "each one stopped.");
        findings.push_back(std::move(finding));
    }
    std::ranges::stable_sort(findings, std::greater(),
                             [](const Finding& each) { return each.victims.size(); });
    return findings;
}

}  // namespace ranklane
