#include <numeric>

#include "core/analysis/findings/finders.h"
#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

constexpr double kTimesTheOthers = 1.3;
constexpr double kLeastExtraShare = 0.15;

struct Busy {
    double time = 0;
    Nanos recorded = 0;
    std::optional<int> rank;
    CollectiveId transfer = kNone;
};

}  // namespace

// Stages wait for each other by design, so arrivals tell nothing. How long each computes does.
std::vector<Finding> findHeavyStages(const AttemptView& view) {
    const Job& job = view.job();
    std::map<GroupRef, CollectiveId> senders;
    for (const CollectiveId id : view.listed) {
        const Collective& own = view.study.collective(id);
        if (own.matchedBy != MatchedBy::PeerOrder || own.evidence == Evidence::Recorder ||
            !own.finished)
            continue;
        for (const Member& member : view.study.members(id)) {
            if (job.windowOf(job.partOf(member.call)) == 0) senders[job.partOf(member.call)] = id;
        }
    }
    if (senders.size() != view.workers().size() || senders.size() < 3) return {};
    std::vector<Busy> all;
    for (const auto& [part, transfer] : senders) {
        const Trace& trace = job.trace(part.trace);
        const std::vector<std::uint8_t>& levels = job.group(part).activity.channels[Activity::Work];
        if (levels.empty() ||
            trace.steps.size() != job.trace(senders.begin()->first.trace).steps.size())
            return {};
        const double share =
            std::accumulate(levels.begin(), levels.end(), 0.0) / 255 / Activity::kBuckets;
        all.push_back({share * static_cast<double>(trace.view.length()), trace.view.length(),
                       job.group(part).rank, transfer});
    }
    std::ranges::stable_sort(all, std::greater(), &Busy::time);
    const auto recorded = static_cast<double>(all.front().recorded);
    for (std::size_t count = 1; count * 2 < all.size(); ++count) {
        const double least = all[count - 1].time;
        const double next = all[count].time;
        if (least < kTimesTheOthers * next || least - next < kLeastExtraShare * recorded) continue;
        Finding finding = findingAbout(view.study, all.front().transfer, FindingKind::HeavyStage);
        for (const Busy& each : std::span(all).first(count)) {
            if (each.rank) finding.ranks.push_back(*each.rank);
        }
        sortUnique(finding.ranks);
        finding.figures = BusyFigures{least / recorded, next / recorded};
        return {finding};
    }
    return {};
}

}  // namespace ranklane
