#include "core/report/wording.h"

#include <fmt/format.h>

#include "core/analysis/slice_statistics.h"
#include "core/base/sort_unique.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {

std::vector<int> ranksOfGroup(const Study& study, const JobGroup& group) {
    std::vector<int> ranks = group.stated.members.all();
    if (ranks.empty()) {
        for (const RankSlot slot : group.seen) {
            if (const auto number = study.job().ranks()[slot].number) ranks.push_back(*number);
        }
    }
    sortUnique(ranks);
    return ranks;
}

std::string describeJob(const Study& study) {
    const Job& job = study.job();
    const auto ranks = std::ssize(job.rankNumbers());
    std::string text =
        ranks > 0 ? countOf(ranks, "rank") : countOf(std::ssize(job.traces()), "file");
    if (ranks > 0 && job.worldSize() > ranks)
        text += " of " + formatCount(job.worldSize().value_or(0));
    text += fmt::format(" · {} · {}", countOf(job.sliceCount(), "slice"),
                        formatDuration(study.extent.length()));
    return job.isSimulated() ? "Simulated job · " + text : text;
}

std::string describeRank(const Study& study, RankSlot slot) {
    std::string text = study.job().ranks()[slot].title;
    for (const GroupRef part : study.job().ranks()[slot].parts) {
        const Trace& trace = study.job().trace(part.trace);
        text += "\n" + trace.path + (trace.host.empty() ? "" : " (recorded on " + trace.host + ")");
    }
    if (const Nanos offset = study.clocks[slot].applied; offset != 0)
        text += "\nClock moved by " + formatDuration(offset);
    return text;
}

std::string ownerInExport(const Job& job, GroupRef part) {
    const JobRank& rank = job.ranks()[job.slotOf(part)];
    return rank.copy > 0 ? rank.title : "";
}

std::string describeCollective(const Study& study, CollectiveId id) {
    const Collective& collective = study.collective(id);
    const ProcessGroup& group = study.groupOf(id).stated;
    std::string text(nameOf(collective.op));
    if (collective.seq != kNoSeq) text += fmt::format(" #{}", collective.seq);
    if (group.name.empty()) return text;

    text += group.isDescribed() ? " of " + group.description : " of group " + group.name;
    const std::vector<int> ranks = ranksOfGroup(study, study.groupOf(id));
    return ranks.empty() || group.isDefault() ? text
                                              : fmt::format("{} ({})", text, nameRanks(ranks));
}

std::string describeRanks(const Job& job, const Scope& scope) {
    if (scope.lanes.empty()) return "all ranks";
    std::vector<RankSlot> slots;
    for (const auto& [trace, lane] : scope.lanes) slots.push_back(job.slotOf(trace, lane));
    sortUnique(slots);
    if (slots.size() == 1) return job.ranks()[slots.front()].title;
    std::vector<int> numbers;
    for (const RankSlot slot : slots) {
        const JobRank& rank = job.ranks()[slot];
        if (!rank.number || rank.copy > 0) return countOf(std::ssize(scope.lanes), "lane");
        numbers.push_back(*rank.number);
    }
    return nameRanks(numbers);
}

const Stack* stackOf(const Job& job, CallRef call) {
    const std::uint32_t stack = job.call(call).stack;
    return stack == kNone ? nullptr : &job.trace(call.trace).stacks[stack];
}

std::string sourceOf(const Job& job, CallRef call) {
    const Stack* stack = stackOf(job, call);
    if (stack == nullptr) return {};
    const auto frame = std::ranges::find_if(*stack, &StackFrame::isUserCode);
    return frame == stack->end() ? "" : fmt::format("{}:{}", baseName(frame->file), frame->line);
}

std::string capitalised(std::string text) {
    if (!text.empty() && text.front() >= 'a' && text.front() <= 'z')
        text.front() = static_cast<char>(text.front() - 'a' + 'A');
    return text;
}

}  // namespace ranklane
