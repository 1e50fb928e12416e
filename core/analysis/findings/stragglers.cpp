#include <set>

#include "core/analysis/findings/finders.h"
#include "core/analysis/findings/steady_lateness.h"
#include "core/analysis/range_union.h"

namespace ranklane {
namespace {

constexpr double kSmallestShare = 0.05;
constexpr double kTimesAnyOther = 3;
constexpr int kFewestGaps = 3;
constexpr double kSmallestGap = 0.002;

struct Arrival {
    Nanos time = 0;
    RankSlot slot = 0;
    WorkerId worker = 0;
    /// How long the rank waited in other groups since it last met this one.
    Nanos waitedElsewhere = 0;
    Nanos left = kMaxTime;  ///< Where its end is measured.
};

struct Account {
    WorkerId worker = 0;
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
    StragglerFinder(const AttemptView& view, const ArrivalEvidence& evidence,
                    const SteadyLateness& steady)
        : study_(view.study),
          firstWorker_(view.attempt().firstWorker),
          evidence_(evidence),
          steady_(steady),
          accounts_(view.workers().size()) {
        for (WorkerId i = 0; i < accounts_.size(); ++i) accounts_[i].worker = firstWorker_ + i;
    }

    std::vector<Finding> run() {
        std::set<std::pair<std::uint32_t, std::uint32_t>> started;
        for (const CollectiveId id : evidence_.collectives) {
            // A pipeline stage waits for its neighbour by design, and a group's first collective
            // of a window shows only who was slow to start. Such waits earn no blame, but make
            // ranks late.
            const Collective& collective = study_.collective(id);
            if (hasEveryArrival(study_, id) &&
                !started.emplace(collective.group, windowOf(id)).second)
                count(id);
            else
                addWaits(id);
        }
        for (const auto& [window, range] : counted_)
            observed_ = saturatingSum(observed_, range.length());
        for (Account& account : accounts_) account.settle();
        std::vector<Finding> findings;
        for (const Account& account : chooseStragglers()) findings.push_back(report(account));
        return findings;
    }

private:
    Account& accountOf(WorkerId worker) { return accounts_[worker - firstWorker_]; }

    std::uint32_t windowOf(CollectiveId id) const {
        return study_.job().windowOf(study_.job().partOf(study_.members(id).front().call));
    }

    void addWaits(CollectiveId id) {
        for (const Member& member : study_.members(id)) {
            // A send can be over before its receiver comes.
            const CollectiveCall& call = study_.job().call(member.call);
            Nanos& waited = accountOf(member.worker).waited;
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
                                 member.slot, member.worker,
                                 accountOf(member.worker).waited - before(member.slot)});
            if (!evidence_.fromDumps) arrivals_.back().left = study_.aligned(member.call).end;
        }
        std::ranges::sort(arrivals_, {},
                          [](const Arrival& each) { return std::pair(each.time, each.slot); });
        counted_[windowOf(id)].include({arrivals_.front().time, arrivals_.back().time});
        creditWidestGap(id);
        for (const Arrival& each : arrivals_) {
            Nanos& waited = accountOf(each.worker).waited;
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
            Account& account = accountOf(arrivals_[i].worker);
            account.gaps.push_back({end - gap, end});
            if (gap > account.widest)
                std::tie(account.widest, account.widestAt) = std::pair(gap, id);
        }
    }

    std::ptrdiff_t countWide(const std::vector<TimeRange>& gaps) const {
        return std::ranges::count_if(
            gaps, [&](TimeRange gap) { return ratio(gap.length(), observed_) > kSmallestGap; });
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
            if (ratio(least.credit, observed_) < kSmallestShare ||
                countWide(least.delays) < kFewestGaps)
                break;
            if (static_cast<double>(least.credit) >=
                kTimesAnyOther * static_cast<double>(accounts_[size].credit)) {
                return {accounts_.begin(), accounts_.begin() + static_cast<std::ptrdiff_t>(size)};
            }
        }
        return {};
    }

    Finding report(const Account& account) const {
        const Job& job = study_.job();
        const Worker& worker = job.workers()[account.worker];
        Finding finding = findingAbout(
            study_, account.widestAt,
            evidence_.fromDumps ? FindingKind::StragglerInDumps : FindingKind::Straggler);
        if (const auto number = job.ranks()[worker.slot].number) finding.ranks = {*number};
        std::set<std::int64_t> steps;
        for (const GroupRef part : worker.captures) {
            for (const Step& step : job.trace(part.trace).steps) steps.insert(step.number);
        }
        finding.figures =
            StragglerFigures{.slot = worker.slot,
                             .keptWaiting = account.credit,
                             .observed = observed_,
                             .collectives = countWide(account.gaps),
                             .longestWait = account.widest,
                             .restsOnChosenClocks = study_.clockChoice != ClockChoice(),
                             .restsOnOneStep = steps.size() == 1};
        return finding;
    }

    const Study& study_;
    WorkerId firstWorker_;
    const ArrivalEvidence& evidence_;
    const SteadyLateness& steady_;
    std::vector<Account> accounts_;
    /// By group, parallel to JobGroup::seen.
    std::map<std::uint32_t, std::vector<Nanos>> waitedAtLastMeeting_;
    std::vector<Arrival> arrivals_;
    std::map<std::uint32_t, TimeRange> counted_;  ///< By profiler window.
    Nanos observed_ = 0;
};

}  // namespace

std::vector<Finding> findStragglers(const AttemptView& view) {
    const ArrivalEvidence evidence = chooseArrivalEvidence(view);
    const SteadyLateness steady(view.study, evidence);
    std::vector<Finding> findings;
    if (!steady.hidesStragglers()) findings = StragglerFinder(view, evidence, steady).run();
    if (const auto remark = steady.remark()) findings.push_back(*remark);
    if (const auto remark = remarkOnSlowStart(view, evidence)) findings.push_back(*remark);
    return findings;
}

}  // namespace ranklane
