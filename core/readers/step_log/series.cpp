#include "core/readers/step_log/series.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace ranklane::steplog {
namespace {

using Lines = std::vector<const LogLine*>;

/// Many lines mention a step. The steps are the lines of the most telling print statement: one
/// with durations before one with only timestamps, training before asides, then the most frequent.
Lines chooseStepLines(std::span<const LogLine> lines) {
    std::map<std::pair<std::string_view, bool>, Lines> forms;
    for (const LogLine& line : lines) {
        if (line.step && (line.duration || line.time)) {
            forms[{line.series.empty() ? std::string_view(line.form) : "named series",
                   line.isAside}]
                .push_back(&line);
        }
    }
    std::size_t most = 0;
    for (const auto& [form, candidates] : forms) most = std::max(most, candidates.size());
    const auto merit = [&](const Lines& candidates) {
        const LogLine& first = *candidates.front();
        const bool advances = std::ranges::any_of(
            candidates, [&](const LogLine* line) { return line->step != first.step; });
        const bool credible = advances || (first.duration && most == candidates.size() &&
                                           !first.isAside && !first.form.starts_with("steps|") &&
                                           first.form.find('_') == std::string::npos);
        const bool isRare = candidates.size() * 100 < most;
        return std::tuple(credible, !isRare, !first.isAside, first.duration.has_value(),
                          candidates.size(), first.metrics.size());
    };
    const auto chosen =
        std::ranges::max_element(forms, {}, [&](const auto& form) { return merit(form.second); });
    return chosen != forms.end() && std::get<0>(merit(chosen->second)) ? chosen->second : Lines();
}

/// Two processes may agree on a step by chance, so repeats are dropped only if nearly all agree.
void dropRepeats(Lines& steps, ImportNotes& notes) {
    std::set<std::optional<std::int64_t>> numbers;
    std::set<std::string_view> texts;
    Lines distinct;
    for (const LogLine* line : steps) {
        numbers.insert(line->step);
        std::string_view text = line->text;
        if (text.ends_with(',')) text.remove_suffix(1);
        if (texts.insert(text).second) distinct.push_back(line);
    }
    const std::size_t repeated = steps.size() - numbers.size();
    const std::size_t identical = steps.size() - distinct.size();
    if (identical == 0 || identical * 10 < repeated * 9) return;
    notes.add("repeated-steps",
              "Steps are listed more than once, with the same values. Each is counted once.", {},
              static_cast<std::int64_t>(identical));
    steps = std::move(distinct);
}

/// Each line continues the run that stands closest below its step. Runs that follow one another
/// in the file, and do not interleave, are one process that restarted its count.
std::vector<Lines> separateProcesses(const Lines& steps, ImportNotes& notes) {
    std::vector<Lines> runs;
    std::set<std::tuple<std::int64_t, int, std::ptrdiff_t>> ends;  // Last step, generation, -index.
    int generation = 0;
    for (const LogLine* line : steps) {
        const std::int64_t step = line->step.value_or(0);
        auto above = ends.lower_bound({step, 0, PTRDIFF_MIN});
        if (above == ends.begin()) {
            if (above != ends.end() && std::get<0>(*above) > step) ++generation;
            ends.insert({step, generation, -std::ssize(runs)});
            runs.push_back({line});
            continue;
        }
        auto run = ends.extract(--above);
        std::get<0>(run.value()) = step;
        runs[static_cast<std::size_t>(-std::get<2>(run.value()))].push_back(line);
        ends.insert(std::move(run));
    }
    std::vector<Lines> processes;
    for (Lines& run : runs) {
        const auto earlier = std::ranges::find_if(processes, [&](const Lines& process) {
            return process.back()->number < run.front()->number &&
                   process.back()->step > run.front()->step;
        });
        if (earlier == processes.end()) {
            processes.push_back(std::move(run));
            continue;
        }
        notes.add("steps-restart",
                  "The step count starts over, as after a restart or in a new epoch.",
                  fmt::format("line {}", run.front()->number));
        earlier->insert(earlier->end(), run.begin(), run.end());
    }
    return processes;
}

/// A phase goes to the first process that has not reported it since its own last step.
void assignPhase(const LogLine& line, const std::vector<Series*>& candidates) {
    const auto hasReported = [&](const Series* series) {
        const auto next =
            std::ranges::upper_bound(series->steps, line.number, {}, &LogLine::number);
        const std::int64_t lastStep = next == series->steps.begin() ? 0 : (*(next - 1))->number;
        for (auto phase = series->phases.rbegin();
             phase != series->phases.rend() && (*phase)->number > lastStep; ++phase) {
            if ((*phase)->phase == line.phase) return true;
        }
        return false;
    };
    const auto free = candidates.size() == 1 ? candidates.begin()
                                             : std::ranges::find_if_not(candidates, hasReported);
    (free == candidates.end() ? candidates.front() : *free)->phases.push_back(&line);
}

}  // namespace

std::vector<Series> findSeries(std::span<const LogLine> lines, ImportNotes& notes) {
    const Lines chosen = chooseStepLines(lines);
    std::map<std::pair<Speaker, std::string>, Lines> labelled;
    for (const LogLine* line : chosen) labelled[{line->speaker, line->series}].push_back(line);

    std::vector<Series> all;
    for (auto& [label, steps] : labelled) {
        dropRepeats(steps, notes);
        std::vector<Lines> processes = separateProcesses(steps, notes);
        for (std::size_t i = 0; i < processes.size(); ++i) {
            all.push_back({label.first, label.second,
                           processes.size() > 1 ? static_cast<int>(i) + 1 : 0,
                           std::move(processes[i])});
        }
        if (processes.size() > 1) {
            notes.add("processes-by-order",
                      fmt::format("{} processes print steps with no label. They were told apart by "
                                  "order: a lane may mix them.",
                                  processes.size()));
        }
    }
    if (all.empty()) return all;

    std::map<Speaker, std::vector<Series*>> bySpeaker;
    for (Series& series : all) bySpeaker[series.speaker].push_back(&series);
    for (const LogLine& line : lines) {
        if (std::ranges::binary_search(chosen, &line)) continue;
        const bool isTotal = line.step && line.phase.find("train") != std::string::npos;
        if (!line.phase.empty() && !isTotal && (!line.step || line.isAside)) {
            const auto own = bySpeaker.find(line.speaker);
            if (own != bySpeaker.end() || line.speaker == Speaker()) {
                assignPhase(line, (own == bySpeaker.end() ? bySpeaker.begin() : own)->second);
                continue;
            }
        }
        if (line.step && (line.duration || line.time)) {
            notes.add(
                "other-step-lines",
                "Other lines mention a step, such as evaluations. They are not counted as steps.",
                fmt::format("line {}", line.number));
        } else if (!line.phase.empty()) {
            notes.add("phase-without-steps",
                      "A process that logs no steps reports a timed phase. It is not drawn.",
                      fmt::format("line {}", line.number));
        }
    }
    return all;
}

}  // namespace ranklane::steplog
