#include "core/model/job.h"

#include "core/model/capture.h"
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
    const Captures captures = describeCaptures(traces_);
    assignRanks(captures);
    assignWorkers(captures);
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
    filesAreFarApart_ = !onlyDumps && all.length() > 60 * kSecond && all.length() / 50 > longest;
    if (filesAreFarApart_) notes_.add("files-far-apart", kFarApartNote);
}

const Stack* Job::stackOf(CallRef ref) const {
    const std::uint32_t stack = call(ref).stack;
    return stack == kNone ? nullptr : &trace(ref.trace).stacks[stack];
}

std::optional<StackFrame> Job::sourceOf(CallRef ref) const {
    const Stack* stack = stackOf(ref);
    if (stack == nullptr) return std::nullopt;
    const auto frame = std::ranges::find_if(*stack, &StackFrame::isUserCode);
    return frame == stack->end() ? std::nullopt : std::optional(*frame);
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
        if (rank.number) numbers.push_back(*rank.number);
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
