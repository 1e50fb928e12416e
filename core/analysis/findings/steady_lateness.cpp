#include "core/analysis/findings/steady_lateness.h"

#include "core/analysis/median.h"

namespace ranklane {
namespace {

constexpr std::size_t kFewestToBeSteady = 16;
constexpr Nanos kLargeOffset = kMillisecond;

/// For each of JobGroup::seen: how long after the median member it enqueued each call.
using GroupLateness = std::vector<std::vector<Nanos>>;

std::map<std::uint32_t, GroupLateness> measureLateness(const Study& study,
                                                       const ArrivalEvidence& evidence) {
    std::map<std::uint32_t, GroupLateness> lateness;
    std::vector<Nanos> times;
    for (const CollectiveId id : evidence.collectives) {
        if (study.members(id).size() != study.groupOf(id).seen.size()) continue;
        const std::span<const Member> members = study.members(id);
        times.clear();
        for (const Member& member : members) times.push_back(study.arrival(member));
        const Nanos middle = quantile(times, 0.5);
        GroupLateness& ofGroup = lateness[study.collective(id).group];
        ofGroup.resize(members.size());
        for (std::size_t i = 0; i < members.size(); ++i)
            ofGroup[i].push_back(study.arrival(members[i]) - middle);
    }
    return lateness;
}

}  // namespace

SteadyLateness::SteadyLateness(const Study& study, const ArrivalEvidence& evidence)
    : job_(study.job()) {
    if (evidence.source != ArrivalEvidence::Source::EnqueueTimes) return;
    for (const auto& [group, ofGroup] : measureLateness(study, evidence)) {
        for (std::size_t i = 0; i < ofGroup.size(); ++i) {
            std::vector<Nanos> own = ofGroup[i];
            const auto [least, most] = std::ranges::minmax(own);
            const RankSlot slot = study.matching().groups[group].seen[i];
            if (least > 0 || most < 0) offsets_[{group, slot}] = quantile(own, 0.25);
            if (least > kLargeOffset && own.size() >= kFewestToBeSteady) alwaysLate_[slot] = least;
        }
    }
}

Nanos SteadyLateness::of(std::uint32_t group, RankSlot slot) const {
    const auto found = offsets_.find({group, slot});
    return found == offsets_.end() ? 0 : found->second;
}

bool SteadyLateness::hidesStragglers() const {
    return std::ranges::any_of(
        offsets_, [](const auto& each) { return std::abs(each.second) > kLargeOffset; });
}

std::optional<Finding> SteadyLateness::remark() const {
    if (alwaysLate_.empty()) return std::nullopt;
    std::vector<int> ranks;
    Nanos least = kMaxTime;
    for (const auto& [slot, lateness] : alwaysLate_) {
        if (const auto number = job_.ranks()[slot].number) ranks.push_back(*number);
        least = std::min(least, lateness);
    }
    return Finding{.kind = FindingKind::SteadyLateness,
                   .figures = LatenessFigures{std::move(ranks), least}};
}

}  // namespace ranklane
