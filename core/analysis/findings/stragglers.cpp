#include <fmt/format.h>

#include <set>

#include "core/analysis/findings/finders.h"
#include "core/analysis/findings/steady_lateness.h"
#include "core/analysis/range_union.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr double kSmallestShare = 0.05;
constexpr double kTimesAnyOther = 3;
constexpr int kFewestGaps = 3;
constexpr double kSmallestGap = 0.002;

struct Arrival {
    Nanos time = 0;
    RankSlot slot = 0;
    /// How long the rank waited in other groups since it last met this one.
    Nanos waitedElsewhere = 0;
    Nanos left = kMaxTime;  ///< Where its end is measured.
};

struct Account {
    RankSlot slot = 0;
    std::vector<TimeRange> gaps;  ///< One for each collective in which it kept the others waiting.
    /// The gaps, with those that overlap joined: tensors that wait side by side cost the time once.
    std::vector<TimeRange> delays;
    Nanos credit = 0;  ///< The length of all delays.
    Nanos widest = 0;
    CollectiveId widestAt = kNone;
    Nanos waited = 0;

    void settle() {
        std::ranges::sort(gaps, {}, &TimeRange::start);
        for (const TimeRange gap : gaps) addToUnion(delays, gap);
        for (const TimeRange delay : delays) credit = saturatingSum(credit, delay.length());
    }
};

class StragglerFinder {
public:
    StragglerFinder(const Study& study, const ArrivalEvidence& evidence,
                    const SteadyLateness& steady)
        : study_(study),
          evidence_(evidence),
          steady_(steady),
          accounts_(study.job().ranks().size()) {
        for (RankSlot slot = 0; slot < accounts_.size(); ++slot) accounts_[slot].slot = slot;
    }

    std::vector<Finding> run(bool asRemarks) {
        std::set<std::uint32_t> started;
        for (const CollectiveId id : evidence_.collectives) {
            // A pipeline stage waits for its neighbour by design, and a group's first collective
            // shows only who was slow to start. Such waits earn no blame, but make ranks late.
            const Collective& collective = study_.collective(id);
            if (hasEveryArrival(study_, id) && !started.insert(collective.group).second)
                count(id);
            else
                addWaits(id);
        }
        for (Account& account : accounts_) account.settle();
        std::vector<Finding> findings;
        for (const Account& account : chooseStragglers())
            findings.push_back(report(account, asRemarks));
        return findings;
    }

private:
    void addWaits(CollectiveId id) {
        for (const Member& member : study_.members(id)) {
            // A send can be over before its receiver comes.
            const CollectiveCall& call = study_.job().call(member.call);
            Nanos& waited = accounts_[member.slot].waited;
            waited = saturatingSum(waited,
                                   std::min(study_.figures[id].lastArrival - study_.arrival(member),
                                            call.duration().value_or(kMaxTime)));
        }
    }

    void count(CollectiveId id) {
        const std::uint32_t group = study_.collective(id).group;
        std::vector<Nanos>& waitedBefore = waitedAtLastMeeting_[group];
        const std::vector<RankSlot>& seen = study_.groupOf(id).seen;
        waitedBefore.resize(seen.size());
        const auto before = [&](RankSlot slot) -> Nanos& {
            return waitedBefore[static_cast<std::size_t>(std::ranges::lower_bound(seen, slot) -
                                                         seen.begin())];
        };

        arrivals_.clear();
        for (const Member& member : study_.members(id)) {
            arrivals_.push_back({study_.arrival(member) - steady_.of(group, member.slot),
                                 member.slot, accounts_[member.slot].waited - before(member.slot)});
            if (!evidence_.fromDumps) arrivals_.back().left = study_.aligned(member.call).end;
        }
        std::ranges::sort(arrivals_, {},
                          [](const Arrival& each) { return std::pair(each.time, each.slot); });
        counted_.include({arrivals_.front().time, arrivals_.back().time});
        creditWidestGap(id);
        for (const Arrival& each : arrivals_) {
            Nanos& waited = accounts_[each.slot].waited;
            before(each.slot) = waited = saturatingSum(waited, arrivals_.back().time - each.time);
        }
    }

    /// Counting who is last would mislead, since most gaps are microseconds.
    void creditWidestGap(CollectiveId id) {
        const auto gapBefore = [&](std::size_t i) {
            return arrivals_[i].time - arrivals_[i - 1].time;
        };
        std::size_t firstLate = arrivals_.size() - 1;
        for (std::size_t i = (arrivals_.size() + 1) / 2; i < arrivals_.size(); ++i) {
            if (gapBefore(i) > gapBefore(firstLate)) firstLate = i;
        }
        // Nobody waits after it has left, as the root of a broadcast may.
        const Nanos lastLeft =
            std::ranges::max(std::span(arrivals_).first(firstLate), {}, &Arrival::left).left;
        const Nanos end = std::min(arrivals_[firstLate].time, lastLeft);
        const Nanos waited = end - arrivals_[firstLate - 1].time;
        for (std::size_t i = firstLate; i < arrivals_.size(); ++i) {
            // A rank that is late because it waited in another group is a victim, not a cause.
            const Nanos inherited = std::max<Nanos>(
                0, arrivals_[i].waitedElsewhere - arrivals_[firstLate - 1].waitedElsewhere);
            const Nanos gap = waited - inherited;
            if (gap <= 0) continue;
            Account& account = accounts_[arrivals_[i].slot];
            account.gaps.push_back({end - gap, end});
            if (gap > account.widest)
                std::tie(account.widest, account.widestAt) = std::pair(gap, id);
        }
    }

    std::ptrdiff_t countWide(const std::vector<TimeRange>& gaps) const {
        return std::ranges::count_if(gaps, [&](TimeRange gap) {
            return ratio(gap.length(), counted_.length()) > kSmallestGap;
        });
    }

    /// The smallest set of top ranks, at most half, that stands well clear of all others.
    std::vector<Account> chooseStragglers() {
        std::set<RankSlot> present;
        for (const auto& [group, waits] : waitedAtLastMeeting_)
            present.insert(study_.matching().groups[group].seen.begin(),
                           study_.matching().groups[group].seen.end());
        std::ranges::stable_sort(accounts_, std::greater(), &Account::credit);

        for (std::size_t size = 1; size * 2 <= present.size(); ++size) {
            const Account& least = accounts_[size - 1];
            if (ratio(least.credit, counted_.length()) < kSmallestShare ||
                countWide(least.delays) < kFewestGaps)
                break;
            if (static_cast<double>(least.credit) >=
                kTimesAnyOther * static_cast<double>(accounts_[size].credit)) {
                return {accounts_.begin(), accounts_.begin() + static_cast<std::ptrdiff_t>(size)};
            }
        }
        return {};
    }

    Finding report(const Account& account, bool asRemark) const {
        const JobRank& rank = study_.job().ranks()[account.slot];
        Finding finding = findingAbout(study_, account.widestAt, "straggler",
                                       asRemark ? Verdict::Healthy : Verdict::Straggler);
        if (rank.number) finding.ranks = {*rank.number};
        if (!asRemark) finding.badge = "straggler";
        finding.message =
            fmt::format("{} {} kept the others waiting for {} of {} ({:.0f}%), in {}.", rank.title,
                        asRemark ? "was often late while the job ran: it" : "is a straggler: it",
                        formatDuration(account.credit), formatDuration(counted_.length()),
                        100 * ratio(account.credit, counted_.length()),
                        countOf(countWide(account.gaps), "collective"));
        finding.details = {
            fmt::format(
                "The longest wait for it was {}, at {}, in {}{}.", formatDuration(account.widest),
                formatDuration(study_.figures[account.widestAt].firstArrival - study_.extent.start),
                describeCollective(study_, account.widestAt), calledAt(finding)),
            "The share is of the time from the first collective after start-up to the last."};
        if (study_.collective(account.widestAt).evidence == Evidence::Kernel)
            finding.details.emplace_back(
                "The GPU time tab, or “ranklane stats”, shows whether its GPU was slow or idle.");
        std::set<std::int64_t> steps;
        for (const GroupRef part : rank.parts) {
            for (const Step& step : study_.job().trace(part.trace).steps) steps.insert(step.number);
        }
        if (!study_.clockChoice.typed.empty() || !study_.clockChoice.automatic)
            finding.message += " This rests on your choice of clock offsets.";
        if (steps.size() == 1)
            finding.message += " Only one step was recorded, so this may not last.";
        if (evidence_.fromDumps)
            finding.details.emplace_back(
                "This rests on the times at which hosts enqueued the calls. A profile would show "
                "the cause.");
        return finding;
    }

    const Study& study_;
    const ArrivalEvidence& evidence_;
    const SteadyLateness& steady_;
    std::vector<Account> accounts_;
    /// By group, parallel to JobGroup::seen.
    std::map<std::uint32_t, std::vector<Nanos>> waitedAtLastMeeting_;
    std::vector<Arrival> arrivals_;
    TimeRange counted_;
};

}  // namespace

std::vector<Finding> findStragglers(const Study& study, bool isStuck) {
    const ArrivalEvidence evidence = chooseArrivalEvidence(study);
    const SteadyLateness steady(study, evidence);
    std::vector<Finding> findings;
    if (!steady.hidesStragglers())
        findings = StragglerFinder(study, evidence, steady).run(isStuck && evidence.fromDumps);
    if (const auto remark = steady.remark(); remark && findings.empty())
        findings.push_back(*remark);
    if (const auto remark = remarkOnSlowStart(study, evidence)) findings.push_back(*remark);
    return findings;
}

}  // namespace ranklane
