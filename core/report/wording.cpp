#include "core/report/wording.h"

#include <fmt/format.h>

#include "core/analysis/slice_statistics.h"
#include "core/base/sort_unique.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {

std::string describeJob(const Study& study) {
    const Job& job = study.job();
    const auto ranks = std::ssize(job.rankNumbers());
    std::string text =
        ranks > 0 ? countOf(ranks, "rank") : countOf(std::ssize(job.traces()), "file");
    if (ranks > 0 && job.worldSize() > ranks)
        text += " of " + formatCount(job.worldSize().value_or(0));
    if (job.attempts().size() > 1) text += " · " + countOf(std::ssize(job.attempts()), "attempt");
    text += fmt::format(" · {} · {}", countOf(job.sliceCount(), "slice"),
                        formatDuration(study.extent.length()));
    return job.isSimulated() ? "Simulated job · " + text : text;
}

std::string describeRank(const Study& study, RankSlot slot) {
    const Job& job = study.job();
    std::string text = job.ranks()[slot].title;
    for (const WorkerId id : job.ranks()[slot].workers) {
        const Worker& worker = job.workers()[id];
        if (job.attempts().size() > 1) text += "\nIn " + nameAttempt(job, worker.attempt) + ":";
        for (const GroupRef part : worker.captures) {
            const Trace& trace = job.trace(part.trace);
            text +=
                "\n" + trace.path + (trace.host.empty() ? "" : " (recorded on " + trace.host + ")");
        }
        if (const Nanos offset = study.clocks[id].applied; offset != 0)
            text += "\nClock moved by " + formatDuration(offset);
    }
    return text;
}

std::string ownerInExport(const Job& job, GroupRef part) {
    if (!job.ranks()[job.slotOf(part)].number) return {};
    // Spelt like the folders that tell attempts apart, since it is read back by the same rule.
    std::vector<std::string> names;
    if (job.attempts().size() > 1)
        names.push_back(fmt::format("attempt_{}", job.attempts()[job.attemptOf(part)].number));
    if (job.windowOf(part) > 0) names.push_back(fmt::format("window_{}", job.windowOf(part)));
    return fmt::format("{}", fmt::join(names, "/"));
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
        if (!rank.number) return countOf(std::ssize(scope.lanes), "lane");
        numbers.push_back(*rank.number);
    }
    return nameRanks(numbers);
}

std::string nameAttempt(const Job& job, AttemptId attempt) {
    return fmt::format("attempt {}", job.attempts()[attempt].number);
}

std::string nameWorker(const Job& job, WorkerId worker) {
    const Worker& own = job.workers()[worker];
    const std::string& title = job.ranks()[own.slot].title;
    return job.attempts().size() > 1 ? title + " · " + nameAttempt(job, own.attempt) : title;
}

std::string describeSource(const StackFrame& frame) {
    return fmt::format("{}:{}", baseName(frame.file), frame.line);
}

std::string capitalised(std::string text) {
    if (!text.empty() && text.front() >= 'a' && text.front() <= 'z')
        text.front() = static_cast<char>(text.front() - 'a' + 'A');
    return text;
}

}  // namespace ranklane
