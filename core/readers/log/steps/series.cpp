#include "core/readers/log/steps/series.h"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <set>

#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

using Lines = std::vector<StepLine*>;

/// Of several bars, the training's is the one that runs longest.
std::optional<std::uint32_t> longestBar(const std::deque<StepLine>& lines,
                                        const StepTables& tables) {
    std::map<std::uint32_t, double> lengths;
    for (const StepLine& line : lines) {
        if (const StepForm& form = tables.forms[line.form];
            form.origin == StepForm::Origin::Bar && !form.isAside)
            lengths[line.form] =
                std::max(lengths[line.form],
                         static_cast<double>(line.rawStep) * static_cast<double>(line.rawDuration));
    }
    const auto longest =
        std::ranges::max_element(lengths, {}, [](const auto& each) { return each.second; });
    return longest == lengths.end() ? std::nullopt : std::optional(longest->first);
}

/// Many lines mention a step. The steps are the lines of the most telling print statement: one
/// with durations, then a bar, then one with only timestamps; training before asides; then the most
/// frequent. Lines about saving are never steps.
Lines chooseStepLines(std::deque<StepLine>& lines, const StepTables& tables) {
    using Origin = StepForm::Origin;
    const std::optional<std::uint32_t> bar = longestBar(lines, tables);
    std::map<std::pair<std::string_view, bool>, Lines> forms;
    std::pair<std::uint32_t, Lines*> latest(0, nullptr);
    for (StepLine& line : lines) {
        const StepForm& form = tables.forms[line.form];
        if (!line.step() || (form.origin != Origin::Text && line.form != bar)) continue;
        if (latest.second == nullptr || latest.first != line.form) {
            const bool isNamed = !form.series.empty() && !form.countsEpochs;
            latest = {
                line.form,
                &forms[{isNamed ? "named series" : std::string_view(form.words), form.isAside}]};
        }
        latest.second->push_back(&line);
    }
    std::size_t most = 0;
    for (const auto& [form, candidates] : forms) most = std::max(most, candidates.size());
    const auto merit = [&](const Lines& candidates) {
        const StepLine& first = *candidates.front();
        const StepForm& form = tables.forms[first.form];
        const bool advances = std::ranges::any_of(
            candidates, [&](const StepLine* line) { return line->step() != first.step(); });
        const bool credible =
            advances ||
            (first.duration() && most == candidates.size() && !form.isAside && !form.countsEpochs &&
             !form.lacksUnit && !form.words.starts_with("steps|") && !contains(form.words, "_"));
        const bool isRare = candidates.size() * 100 < most;
        if (form.isUnnumbered && candidates.size() < 3)
            return std::tuple(false, false, false, false, false, false, std::size_t{0}, 0);
        return std::tuple(credible, !isRare, !form.isAside,
                          !form.countsEpochs && !form.isUnnumbered, first.duration().has_value(),
                          form.origin == Origin::Text, candidates.size(),
                          first.tellsOfTraining + 0);
    };
    Lines* chosen = nullptr;
    decltype(merit({})) best{};
    for (auto& [form, candidates] : forms) {
        if (const auto own = merit(candidates); own > best)
            std::tie(chosen, best) = std::pair(&candidates, own);
    }
    return std::get<0>(best) ? std::move(*chosen) : Lines();
}

/// Two processes may agree on a step by chance, so repeats are dropped only if nearly all agree.
void dropRepeats(Lines& steps, ImportNotes& notes) {
    if (std::ranges::adjacent_find(steps, std::greater_equal(), &StepLine::rawStep) == steps.end())
        return;
    Lines distinct = steps;
    const auto textOf = [](const StepLine* line) {
        return std::pair(line->rawStep, line->textHash);
    };
    std::ranges::stable_sort(distinct, {}, textOf);
    std::size_t repeated = 0;
    for (std::size_t i = 1; i < distinct.size(); ++i)
        repeated += distinct[i]->rawStep == distinct[i - 1]->rawStep ? 1 : 0;
    distinct.erase(std::ranges::unique(distinct, {}, textOf).begin(), distinct.end());
    const std::size_t identical = steps.size() - distinct.size();
    if (identical == 0 || identical * 10 < repeated * 9) return;
    notes.add("repeated-steps",
              "Steps are listed more than once, with the same values. Each is counted once.", {},
              static_cast<std::int64_t>(identical));
    std::ranges::stable_sort(distinct, {}, &StepLine::place);
    steps = std::move(distinct);
}

/// Each line continues the run that stands closest below its step. Runs that follow one another
/// in the file, and do not interleave, are one process that restarted its count.
std::vector<Lines> separateProcesses(Lines steps, ImportNotes& notes) {
    std::vector<Lines> runs;
    if (std::ranges::adjacent_find(steps, std::greater_equal(), &StepLine::rawStep) ==
        steps.end()) {
        runs.push_back(std::move(steps));
        return runs;
    }
    std::set<std::tuple<std::int64_t, int, std::ptrdiff_t>> ends;  // Last step, generation, -index.
    int generation = 0;
    for (StepLine* line : steps) {
        const std::int64_t step = line->step().value_or(0);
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
        // Bounds the cost where a count hardly ever rises.
        const std::span tried =
            std::span(processes).first(std::min<std::size_t>(processes.size(), 256));
        const auto earlier = std::ranges::find_if(tried, [&](const Lines& process) {
            return process.back()->place < run.front()->place &&
                   process.back()->step() > run.front()->step();
        });
        if (earlier == tried.end()) {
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
void assignPhase(StepLine& line, const StepTables& tables, const std::vector<Series*>& candidates) {
    constexpr std::size_t kMostTried = 64;
    const auto hasReported = [&](const Series* series) {
        const auto next = std::ranges::upper_bound(series->steps, line.place, {}, &StepLine::place);
        const std::int64_t lastStep =
            next == series->steps.begin() ? -1 : std::int64_t{(*(next - 1))->place};
        return std::ranges::any_of(
            series->phases | std::views::reverse | std::views::take(kMostTried),
            [&](const StepLine* phase) {
                return phase->place > lastStep &&
                       tables.forms[phase->form].phase == tables.forms[line.form].phase;
            });
    };
    const auto tried = std::span(candidates).first(std::min(candidates.size(), kMostTried));
    const auto free =
        tried.size() == 1 ? tried.begin() : std::ranges::find_if_not(tried, hasReported);
    (free == tried.end() ? tried.front() : *free)->phases.push_back(&line);
}

}  // namespace

std::vector<Series> findSeries(std::deque<StepLine>& lines, const StepTables& tables,
                               std::optional<std::uint32_t> unlabelled, ImportNotes& notes) {
    std::map<std::pair<std::uint32_t, std::string_view>, Lines> labelled;
    for (StepLine* line : chooseStepLines(lines, tables)) {
        line->covers = 1;
        labelled[{line->source, tables.forms[line->form].series}].push_back(line);
    }
    std::vector<Series> all;
    for (auto& [label, steps] : labelled) {
        dropRepeats(steps, notes);
        std::vector<Lines> processes = separateProcesses(std::move(steps), notes);
        for (std::size_t i = 0; i < processes.size(); ++i) {
            all.push_back({label.first, std::string(label.second),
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
    if (tables.forms[all.front().steps.front()->form].origin == StepForm::Origin::Bar)
        notes.add(
            "steps-from-bar",
            "Steps come from a progress bar, whose rate is smoothed and whose clock has whole "
            "seconds. One step's duration may be off by a second.");

    std::map<std::uint32_t, std::vector<Series*>> bySource;
    for (Series& series : all) bySource[series.source].push_back(&series);
    for (StepLine& line : lines) {
        if (line.covers > 0) continue;
        const StepForm& form = tables.forms[line.form];
        const bool isTotal = line.step() && contains(form.phase, "train");
        if (!form.phase.empty() && !isTotal &&
            (!line.step() || form.isAside || form.countsEpochs)) {
            const auto own = bySource.find(line.source);
            if (own != bySource.end() || line.source == unlabelled) {
                assignPhase(line, tables, (own == bySource.end() ? bySource.begin() : own)->second);
                continue;
            }
        }
        if (line.step()) {
            notes.add(
                "other-step-lines",
                "Other lines mention a step, such as evaluations. They are not counted as steps.",
                fmt::format("line {}", line.number));
        } else {
            notes.add("phase-without-steps",
                      "A process that logs no steps reports a timed phase. It is not drawn.",
                      fmt::format("line {}", line.number));
        }
    }
    return all;
}

}  // namespace ranklane::logs
