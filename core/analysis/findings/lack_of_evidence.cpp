#include <fmt/format.h>

#include "core/analysis/findings/finders.h"
#include "core/report/wording.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

/// "save (checkpoint.py:114), in get_optimizer_state_dict": the user's frame, and what it called.
std::string whereInCode(const Stack& stack) {
    const auto frame = std::ranges::find_if(stack, &StackFrame::isUserCode);
    if (frame == stack.end()) return {};
    std::string text =
        fmt::format(", inside {} ({}:{})", frame->function, baseName(frame->file), frame->line);
    return frame == stack.begin() ? text
                                  : fmt::format("{}, which called {}", text, (frame - 1)->function);
}

Finding aboutLoneDump(const Study& study, CollectiveId last) {
    const CallRef call = study.members(last).front().call;
    const Stack* stack = stackOf(study.job(), call);
    const auto size = study.figures[last].groupSize;
    Finding finding = findingAbout(study, last, "undecided", Verdict::Undecided);
    finding.message =
        fmt::format("Only one rank's record{} is here. It ends at {}{}.",
                    size ? fmt::format(" of {}", *size) : "", describeCollective(study, last),
                    stack != nullptr ? whereInCode(*stack) : "");
    finding.details = {fmt::format("State of that call: {}.", nameOf(study.job().call(call).state)),
                       "One rank cannot show whom it waits for. Collect the Flight Recorder dumps "
                       "of all ranks, and open them together."};
    if (study.job().trace(call.trace).cutOff)
        finding.details.front() += " The file is cut off there, so the rank may have gone further.";
    return finding;
}

/// Two files that claim one rank are still one rank.
std::int64_t countRanks(const Job& job, const std::vector<bool>& chosen) {
    std::int64_t count = 0;
    std::optional<int> previous;
    for (RankSlot slot = 0; slot < chosen.size(); ++slot) {
        if (!chosen[slot]) continue;
        const std::optional<int> number = job.ranks()[slot].number;
        count += !number || number != previous ? 1 : 0;
        previous = number;
    }
    return count;
}

/// Operations that a timeline shows without saying when each rank was ready.
std::int64_t countWithoutArrivals(const Job& job) {
    std::int64_t count = 0;
    for (const auto& trace : job.traces())
        count = saturatingSum(count, trace->operationsWithoutArrivals);
    return count;
}

}  // namespace

std::optional<Finding> findLackOfEvidence(const Study& study) {
    const Job& job = study.job();
    std::vector<bool> hasCalls(job.ranks().size());
    int world = job.worldSize().value_or(0);
    std::size_t matched = 0;
    for (CollectiveId id = 0; id < study.figures.size(); ++id) {
        world = std::max(world, study.figures[id].groupSize.value_or(0));
        matched += study.members(id).size() > 1 ? 1 : 0;
        for (const Member& member : study.members(id)) hasCalls[member.slot] = true;
    }
    const std::int64_t present = countRanks(job, hasCalls);
    if (present == 1 && !study.listed.empty() &&
        study.collective(study.listed.back()).evidence == Evidence::Recorder) {
        return aboutLoneDump(study, study.listed.back());
    }
    for (const JobRank& rank : job.ranks()) world = std::max(world, rank.number.value_or(-1) + 1);
    Finding finding{.kind = "undecided",
                    .verdict = Verdict::Undecided,
                    .details = {"Collect a profiler trace or a Flight Recorder dump from every "
                                "rank, and open them together."}};
    if (const std::int64_t unseen = countWithoutArrivals(job); unseen > std::ssize(study.listed)) {
        finding.message = fmt::format(
            "The ranks' arrivals are recorded for only {} of {}: too few to judge the job.",
            formatCount(std::ssize(study.listed)),
            countOf(unseen + std::ssize(study.listed), "operation"));
        finding.details = {
            "Horovod does not negotiate tensors that it has cached. Record again with "
            "HOROVOD_CACHE_CAPACITY=0."};
    } else if (present == 0) {
        finding.message = "These files record no collectives, so ranks cannot be compared.";
    } else if (present == 1 || present * 2 <= world) {
        finding.message = fmt::format(
            "Collectives are recorded for only {}{}: too few to judge the job.",
            countOf(present, "rank"), world > present ? " of " + formatCount(world) : "");
    } else if (matched == 0) {
        finding.message =
            "No collective could be matched between ranks. The files may cover different times or "
            "jobs.";
    } else {
        return std::nullopt;
    }
    return finding;
}

}  // namespace ranklane
