#include <fmt/format.h>

#include <set>

#include "core/analysis/diagnosis.h"
#include "core/analysis/median.h"
#include "core/analysis/wording.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr double kSmallestShare = 0.05;
constexpr double kTimesAnyOther = 3;
constexpr int kFewestGaps = 3;
constexpr double kSmallestGap = 0.002;
constexpr double kSlowStartShare = 0.25;
constexpr std::size_t kFewestToBeSteady = 16;

struct Arrival {
    Nanos time = 0;
    RankSlot slot = 0;
    /// How long the rank waited in other groups since it last met this one.
    Nanos waitedElsewhere = 0;
    Nanos left = kMaxTime;  ///< Where its end is measured.
};

struct Account {
    RankSlot slot = 0;
    Nanos credit = 0;
    std::vector<Nanos> gaps;
    Nanos widest = 0;
    CollectiveId widestAt = kNone;
    Nanos waited = 0;
};

class StragglerFinder {
public:
    explicit StragglerFinder(const Study& study)
        : study_(study), accounts_(study.job().ranks().size()) {
        for (RankSlot slot = 0; slot < accounts_.size(); ++slot) accounts_[slot].slot = slot;
    }

    std::vector<Finding> run() {
        chooseCollectives();
        if (fromDumps_) findSteadyLateness();
        std::set<std::uint32_t> started;
        std::ranges::stable_sort(used_, {},
                                 [&](CollectiveId id) { return study_.figures[id].lastArrival; });
        for (const CollectiveId id : used_) {
            // A pipeline stage waits for its neighbour by design, and a group's first collective
            // shows only who was slow to start. Their waits earn no blame, but they do make ranks
            // late.
            const Collective& collective = study_.collective(id);
            if (isComparable(id) && !started.insert(collective.group).second)
                count(id);
            else
                addWaits(id);
        }
        const std::vector<Account> stragglers = chooseStragglers();
        std::vector<Finding> findings;
        for (const Account& account : stragglers) findings.push_back(report(account));
        if (findings.empty() && !steadilyLate_.empty())
            findings.push_back(remarkOnSteadyLateness());
        if (const auto remark = remarkOnSlowStart()) findings.push_back(*remark);
        return findings;
    }

private:
    bool isComparable(CollectiveId id) const {
        // Where a rank had not yet begun to record, the last to arrive is unknown.
        const Collective& collective = study_.collective(id);
        return collective.op != Op::SendRecv &&
               collective.memberCount == study_.groupOf(id).seen.size();
    }

    /// Dumps' enqueue times serve only where there is no profile.
    void chooseCollectives() {
        for (const bool dumps : {false, true}) {
            fromDumps_ = dumps;
            used_.clear();
            for (const CollectiveId id : study_.listed) {
                const Collective& collective = study_.collective(id);
                const bool doubtful = collective.matchedBy == MatchedBy::UnconfirmedOrder &&
                                      study_.figures[id].partial &&
                                      collective.evidence == Evidence::Kernel;
                if (collective.memberCount > 1 && collective.finished && !doubtful &&
                    (collective.evidence == Evidence::Recorder) == dumps)
                    used_.push_back(id);
            }
            if (std::ranges::any_of(used_, [&](CollectiveId id) { return isComparable(id); }))
                return;
        }
    }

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

    /// Dumps hold no end times to align clocks by. Lateness that never lets up could be a clock's,
    /// so it is taken off before anyone is blamed.
    void findSteadyLateness() {
        std::vector<Nanos> times;
        std::vector<std::vector<std::vector<Nanos>>> lateness(study_.matching().groups.size());
        for (const CollectiveId id : used_) {
            if (!isComparable(id)) continue;
            const std::span<const Member> members = study_.members(id);

            times.clear();
            for (const Member& member : members) times.push_back(study_.arrival(member));
            auto& ofGroup = lateness[study_.collective(id).group];
            ofGroup.resize(members.size());
            for (std::size_t i = 0; i < members.size(); ++i) ofGroup[i].push_back(times[i]);
            const Nanos middle = quantile(times, 0.5);
            for (auto& own : ofGroup) own.back() -= middle;
        }
        for (std::uint32_t group = 0; group < lateness.size(); ++group) {
            for (std::size_t i = 0; i < lateness[group].size(); ++i) {
                const auto [least, most] = std::ranges::minmax(lateness[group][i]);
                const RankSlot slot = study_.matching().groups[group].seen[i];
                if (least > 0 || most < 0)
                    steady_[{group, slot}] = quantile(lateness[group][i], 0.25);
                if (least > kMillisecond && lateness[group][i].size() >= kFewestToBeSteady)
                    steadilyLate_[slot] = least;
            }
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
            const auto steady = steady_.find({group, member.slot});
            arrivals_.push_back(
                {study_.arrival(member) - (steady == steady_.end() ? 0 : steady->second),
                 member.slot, accounts_[member.slot].waited - before(member.slot)});
            if (!fromDumps_) arrivals_.back().left = study_.aligned(member.call).end;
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
        const Nanos waited =
            std::min(arrivals_[firstLate].time, lastLeft) - arrivals_[firstLate - 1].time;
        for (std::size_t i = firstLate; i < arrivals_.size(); ++i) {
            // A rank that is late because it waited in another group is a victim, not a cause.
            const Nanos inherited = std::max<Nanos>(
                0, arrivals_[i].waitedElsewhere - arrivals_[firstLate - 1].waitedElsewhere);
            const Nanos gap = waited - inherited;
            if (gap <= 0) continue;
            Account& account = accounts_[arrivals_[i].slot];
            account.credit = saturatingSum(account.credit, gap);
            account.gaps.push_back(gap);
            if (gap > account.widest)
                std::tie(account.widest, account.widestAt) = std::pair(gap, id);
        }
    }

    std::ptrdiff_t wideGaps(const Account& account) const {
        return std::ranges::count_if(
            account.gaps, [&](Nanos gap) { return ratio(gap, counted_.length()) > kSmallestGap; });
    }

    /// The smallest set of top ranks, at most half, that stands well clear of all others.
    std::vector<Account> chooseStragglers() {
        std::set<RankSlot> present;
        for (const auto& [group, waits] : waitedAtLastMeeting_)
            present.insert(study_.matching().groups[group].seen.begin(),
                           study_.matching().groups[group].seen.end());
        std::ranges::stable_sort(accounts_, std::greater(), &Account::credit);
        // An offset that was guessed from enqueue times leaves a bias that can pass for a
        // straggler.
        const auto isLarge = [](const auto& each) { return std::abs(each.second) > kMillisecond; };
        if (std::ranges::any_of(steady_, isLarge)) return {};
        for (std::size_t size = 1; size * 2 <= present.size(); ++size) {
            const Account& least = accounts_[size - 1];
            if (ratio(least.credit, counted_.length()) < kSmallestShare ||
                wideGaps(least) < kFewestGaps)
                break;
            if (static_cast<double>(least.credit) >=
                kTimesAnyOther * static_cast<double>(accounts_[size].credit)) {
                return {accounts_.begin(), accounts_.begin() + static_cast<std::ptrdiff_t>(size)};
            }
        }
        return {};
    }

    Finding report(const Account& account) const {
        const JobRank& rank = study_.job().ranks()[account.slot];
        Finding finding = findingAbout(study_, account.widestAt, "straggler", Verdict::Straggler);
        if (rank.number) finding.ranks = {*rank.number};
        finding.badge = "straggler";
        finding.message = fmt::format(
            "{} is a straggler: it kept the others waiting for {} of {} ({:.0f}%), in {}.",
            rank.title, formatDuration(account.credit), formatDuration(counted_.length()),
            100 * ratio(account.credit, counted_.length()),
            countOf(wideGaps(account), "collective"));
        finding.details.push_back(
            fmt::format("The longest wait for it was {}, in {}{}.", formatDuration(account.widest),
                        describeCollective(study_, account.widestAt), calledAt(finding)));
        std::set<std::int64_t> steps;
        for (const GroupRef part : rank.parts) {
            for (const Step& step : study_.job().trace(part.trace).steps) steps.insert(step.number);
        }
        if (!study_.clockChoice.typed.empty() || !study_.clockChoice.automatic)
            finding.message += " This rests on your choice of clock offsets.";
        if (steps.size() == 1)
            finding.message += " Only one step was recorded, so this may not last.";
        if (fromDumps_)
            finding.details.emplace_back(
                "This rests on the times at which hosts enqueued the calls. A profile would show "
                "the cause.");
        return finding;
    }

    /// Start-up earns no blame, but it is worth a word where it is much of the recording.
    std::optional<Finding> remarkOnSlowStart() const {
        if (fromDumps_ || used_.empty()) return std::nullopt;
        const CollectiveId first = used_.front();
        const Figures& figures = study_.figures[first];
        const Nanos skew = figures.skew().value_or(0);
        const double share = ratio(skew, study_.extent.length());
        if (!figures.last || skew < kSecond || share < kSlowStartShare) return std::nullopt;
        Finding finding = findingAbout(study_, first, "slow-start", Verdict::Healthy);
        finding.message = fmt::format(
            "The ranks reached the first collective up to {} apart, {:.0f}% of the recording. {} "
            "came last.",
            formatDuration(skew), 100 * share, study_.job().ranks()[*figures.last].title);
        finding.details = {"That is usually start-up, so it does not count towards a straggler."};
        return finding;
    }

    Finding remarkOnSteadyLateness() const {
        std::vector<int> ranks;
        Nanos least = kMaxTime;
        for (const auto& [slot, lateness] : steadilyLate_) {
            if (const auto number = study_.job().ranks()[slot].number) ranks.push_back(*number);
            least = std::min(least, lateness);
        }
        return {.kind = "steady-lateness",
                .message = fmt::format("{} enqueued every call of a group at least {} after the "
                                       "others. That is a clock offset or a steady straggler.",
                                       ranks.empty() ? "A rank" : capitalised(nameRanks(ranks)),
                                       formatDuration(least)),
                .details = {"Dumps cannot tell the two apart. A profile of all ranks can."}};
    }

    const Study& study_;
    std::vector<CollectiveId> used_;
    bool fromDumps_ = false;
    std::map<std::pair<std::uint32_t, RankSlot>, Nanos> steady_;
    std::map<RankSlot, Nanos> steadilyLate_;
    std::vector<Account> accounts_;
    /// By group, parallel to JobGroup::seen.
    std::map<std::uint32_t, std::vector<Nanos>> waitedAtLastMeeting_;
    std::vector<Arrival> arrivals_;
    TimeRange counted_;
};

}  // namespace

std::vector<Finding> findStragglers(const Study& study) {
    return StragglerFinder(study).run();
}

}  // namespace ranklane
