#include "core/analysis/findings/logged.h"

#include "core/analysis/findings/outdated_lines.h"
#include "core/base/sort_unique.h"

namespace ranklane {

std::vector<std::vector<Logged>> loggedByAttempt(const Job& job) {
    std::vector<std::vector<Logged>> all(job.attempts().size());
    for (std::uint32_t t = 0; t < job.traces().size(); ++t) {
        for (std::uint32_t e = 0; e < job.trace(t).events.size(); ++e) {
            const EventRef ref{t, e};
            const LogEvent& event = job.event(ref);
            if (event.kind == EventKind::Joined) continue;
            const WorkerId id = job.workerOf(job.partOf(ref));
            const Worker& worker = job.workers()[id];
            all[worker.attempt].push_back(
                {ref, &event, id, job.ranks()[worker.slot].number, worker.host,
                 event.stated ? std::optional(*event.stated + job.placement(t)) : std::nullopt,
                 job.dating(t).hasDatedSlices, event.kind});
        }
    }
    for (AttemptId id = 0; id < all.size(); ++id) dropOutdatedLines(job, id, all[id]);
    return all;
}

std::optional<Nanos> timeBetween(const Logged& a, const Logged& b) {
    if (!a.time || !b.time || (a.ref.trace != b.ref.trace && !(a.isDated && b.isDated)))
        return std::nullopt;
    return *b.time - *a.time;
}

bool isBefore(const Logged& a, const Logged& b) {
    // Many stamps are whole seconds, and hosts' clocks differ a little.
    constexpr Nanos kClearlyApart = 2 * kSecond;
    const std::optional<Nanos> gap = timeBetween(a, b);
    if (gap && std::abs(*gap) >= kClearlyApart) return *gap > 0;
    return a.ref.trace == b.ref.trace && a.ref.event < b.ref.event;
}

const Logged& earliestOf(std::span<const Logged* const> events) {
    const Logged* first = events.front();
    for (const Logged* each : events) {
        if (isBefore(*each, *first)) first = each;
    }
    return *first;
}

std::vector<int> ranksOf(std::span<const Logged* const> events) {
    std::vector<int> ranks;
    for (const Logged* each : events) {
        if (each->rank) ranks.push_back(*each->rank);
    }
    sortUnique(ranks);
    return ranks;
}

void cite(Finding& finding, const Logged& line) {
    constexpr std::size_t kMostCited = 4;
    if (finding.lines.size() == kMostCited || std::ranges::count(finding.lines, line.ref) > 0)
        return;
    finding.lines.push_back(line.ref);
    if (finding.trace != kNone) return;
    finding.trace = line.ref.trace;
    finding.lane = line->lane;
    finding.range = {line->time, line->time};
}

}  // namespace ranklane
