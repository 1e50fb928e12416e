#include <fmt/format.h>

#include "core/report/findings/topics.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane::sentences {
namespace {

constexpr std::size_t kMostPlacesTold = 6;

/// "is in read_blob, data.py:103", or "wait in all_reduce, called at train.py:40".
std::string whatTheyDo(const Job& job, const StackPlace& place) {
    const Stack stack = job.stackOf(place.example);
    const auto own = std::ranges::find_if(stack, &StackFrame::isUserCode);
    const StackFrame& frame = own == stack.end() ? stack.front() : *own;
    const std::size_t count = place.workers.size();
    if (!place.waits || own == stack.end() || own == stack.begin())
        return fmt::format(
            "{} in {}, {}",
            place.waits ? agreeing(count, "waits", "wait") : agreeing(count, "is", "are"),
            frame.function, describeSource(frame));
    // PyTorch's calls hide behind decorators.
    const auto called =
        std::find_if(std::make_reverse_iterator(own), stack.rend() - 1, [](const StackFrame& each) {
            return each.function != "wrapper" && !each.function.starts_with('_');
        });
    return fmt::format("{} in {}, called at {}", agreeing(count, "waits", "wait"), called->function,
                       describeSource(frame));
}

std::string tellPlace(const Job& job, const StackPlace& place) {
    return nameWorkers(job, place.workers) + " " + whatTheyDo(job, place);
}

std::vector<std::string> listPlaces(const Job& job, const std::vector<StackPlace>& places) {
    std::vector<std::string> lines;
    for (const StackPlace& place :
         std::span(places).first(std::min(places.size(), kMostPlacesTold)))
        lines.push_back(capitalised(tellPlace(job, place)));
    if (places.size() > kMostPlacesTold)
        lines.push_back(
            fmt::format("…and others at {} more places", places.size() - kMostPlacesTold));
    return lines;
}

std::string adviseOnLine(const Finding& finding) {
    return finding.source
               ? fmt::format("Find out what blocks at {}.", describeSource(*finding.source))
               : "Find out what blocks there.";
}

}  // namespace

FindingText oddStack(const Study& study, const Finding& finding) {
    const std::vector<StackPlace>& places = std::get<StackFigures>(finding.figures).places;
    const StackPlace& odd = *std::ranges::find(places, true, &StackPlace::isOdd);
    const StackPlace& usual = *std::ranges::find(places, false, &StackPlace::isOdd);
    FindingText text{fmt::format("{}, while {}.", capitalised(tellPlace(study.job(), odd)),
                                 tellPlace(study.job(), usual))};
    if (places.size() > 2) text.details = listPlaces(study.job(), places);
    text.details.emplace_back(
        finding.isSure
            ? "Stacks show one moment. If a second dump shows the same, it is stuck there."
            : "These stacks cannot prove who waits for whom. Flight Recorder dumps would.");
    text.advice = adviseOnLine(finding);
    return text;
}

FindingText noOddStack(const Study& study, const Finding& finding) {
    const std::vector<StackPlace>& places = std::get<StackFigures>(finding.figures).places;
    if (places.size() > 1)
        return {"No stack stands out as the one that the others wait for.",
                listPlaces(study.job(), places), "Add Flight Recorder dumps of all ranks."};
    return {capitalised(tellPlace(study.job(), places.front())) + ".",
            {},
            places.front().workers.size() == 1
                ? "Dump the stacks of all ranks, and open them together."
                : "If these are all ranks and the job hangs, turn on the Flight Recorder: it shows "
                  "calls that differ, and GPUs that stall."};
}

void addStuckPlace(const Study& study, const Finding& finding, FindingText& text) {
    StackPlace place{.workers = std::vector<WorkerId>(finding.ranks.size()),
                     .example = finding.lines.front()};
    text.message += fmt::format(" {} {}.", agreeing(finding.ranks.size(), "It", "They"),
                                whatTheyDo(study.job(), place));
    text.advice = adviseOnLine(finding);
}

}  // namespace ranklane::sentences
