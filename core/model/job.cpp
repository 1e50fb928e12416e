#include "core/model/job.h"

#include <fmt/format.h>

#include <map>

#include "core/text/strings.h"

namespace ranklane {

Job::Job(std::vector<std::shared_ptr<const Trace>> traces, std::vector<PathProblem> failed,
         std::vector<PathProblem> skipped)
    : traces_(std::move(traces)), failed_(std::move(failed)), skipped_(std::move(skipped)) {
    const auto pathOf = [](const auto& each) -> const std::string& { return each->path; };
    std::ranges::reverse(traces_);
    std::ranges::stable_sort(traces_, naturalLess, pathOf);
    traces_.erase(std::ranges::unique(traces_, {}, pathOf).begin(), traces_.end());
    std::ranges::stable_sort(failed_, naturalLess, &PathProblem::path);
    std::ranges::stable_sort(skipped_, naturalLess, &PathProblem::path);
    for (const auto& each : traces_) {
        if (each->worldSize && worldSize_ && each->worldSize != worldSize_) {
            notes_.add("world-size-differs",
                       "The files state different world sizes, so they may be from different jobs. "
                       "The largest is shown.",
                       each->fileName());
        }
        worldSize_ = std::max(worldSize_, each->worldSize);
    }
    assignRanks();
    placeClocklessTraces();
    noteFilesFarApart();
}

void Job::noteFilesFarApart() {
    TimeRange all;
    Nanos longest = 0;
    for (std::uint32_t t = 0; t < traces_.size(); ++t) {
        all.include(trace(t).view.shifted(placement(t)));
        longest = std::max(longest, trace(t).view.length());
    }
    const bool onlyDumps =
        std::ranges::all_of(traces_, [](const auto& each) { return each->isDump; });
    if (!onlyDumps && all.length() > 60 * kSecond && all.length() / 50 > longest) {
        notes_.add("files-far-apart",
                   "These files were recorded far apart in time, so each is only a sliver. If they "
                   "are different runs, open one, and the other as its baseline.");
    }
}

void Job::assignRanks() {
    // The n-th file of each format that claims a rank joins that rank's n-th copy.
    std::map<std::pair<int, std::string_view>, int> claims;
    std::map<std::pair<int, int>, JobRank> known;
    std::map<std::string, int> titleUses;
    std::vector<JobRank> unknown;
    for (std::uint32_t t = 0; t < traces_.size(); ++t) {
        const Trace& file = trace(t);
        slots_.emplace_back(file.groups.size());
        for (std::uint32_t g = 0; g < file.groups.size(); ++g) {
            const LaneGroup& each = file.groups[g];
            if (!each.rank) {
                std::string title = each.owner.empty() ? file.fileName() : each.owner;
                const int use = ++titleUses[title];
                if (use > 1) title += fmt::format(" ({})", use);
                const bool needsFile = !each.owner.empty() && traces_.size() > 1;
                unknown.push_back({.title = needsFile ? title + " · " + file.fileName() : title,
                                   .key = title,
                                   .parts = {{t, g}}});
                continue;
            }
            const int copy = claims[{*each.rank, file.format}]++;
            JobRank& rank = known[{*each.rank, copy}];
            rank.number = each.rank;
            rank.copy = copy;
            rank.title = copy == 0 ? fmt::format("Rank {}", *each.rank)
                                   : fmt::format("Rank {} ({})", *each.rank, copy + 1);
            rank.key = rank.title;
            rank.parts.push_back({t, g});
            if (copy > 0) {
                notes_.add("rank-claimed-twice",
                           "Several files of one kind claim the same rank. They are shown apart.",
                           file.fileName());
            }
        }
    }
    for (auto& [key, rank] : known) ranks_.push_back(std::move(rank));
    std::ranges::move(unknown, std::back_inserter(ranks_));
    for (RankSlot slot = 0; slot < ranks_.size(); ++slot) {
        // A profile says more than a dump, so it comes first.
        std::ranges::stable_partition(ranks_[slot].parts,
                                      [&](GroupRef ref) { return !trace(ref.trace).isDump; });
        for (const GroupRef part : ranks_[slot].parts) slots_[part.trace][part.group] = slot;
    }
}

void Job::placeClocklessTraces() {
    placements_.assign(traces_.size(), 0);
    TimeRange clocked;
    for (const auto& each : traces_) {
        if (each->view.start >= kEarliestWallClock) clocked.include(each->view);
    }
    if (clocked.empty()) return;
    for (std::uint32_t t = 0; t < traces_.size(); ++t) {
        const TimeRange view = trace(t).view;
        if (view.empty() || view.start >= kEarliestWallClock) continue;
        if (view.start < 0 || !isValidTime(clocked.start + view.length())) continue;
        placements_[t] = clocked.start - view.start;
        notes_.add("no-wall-clock",
                   "A file with no wall clock is drawn from the start of the others. Its position "
                   "against them means nothing.",
                   trace(t).fileName());
    }
}

std::optional<RankSlot> Job::slotOfRank(int number) const {
    const auto found = std::ranges::partition_point(
        ranks_, [&](const JobRank& rank) { return rank.number && *rank.number < number; });
    if (found == ranks_.end() || found->number != number) return std::nullopt;
    return static_cast<RankSlot>(found - ranks_.begin());
}

std::vector<int> Job::rankNumbers() const {
    std::vector<int> numbers;
    for (const JobRank& rank : ranks_) {
        if (rank.number && (numbers.empty() || numbers.back() != *rank.number))
            numbers.push_back(*rank.number);
    }
    return numbers;
}

bool Job::isSimulated() const {
    return std::ranges::any_of(traces_, [](const auto& each) { return each->simulated; });
}

std::int64_t Job::sliceCount() const {
    std::int64_t count = 0;
    for (const auto& each : traces_) count += each->sliceCount;
    return count;
}

}  // namespace ranklane
