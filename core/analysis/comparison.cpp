#include "core/analysis/comparison.h"

#include <fmt/format.h>

#include <numeric>

#include "core/analysis/gpu_time.h"
#include "core/analysis/slice_statistics.h"
#include "core/analysis/steps.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

struct Figure {
    Nanos time = 0;
    std::optional<std::int64_t> count;
    CollectiveId example = kNone;
    double perCall = 0;  ///< Of a kernel.
};
using RunFigures = std::map<std::pair<std::string, std::string>, Figure>;

std::size_t stepsOnGpus(const std::vector<GpuTime>& gpus) {
    std::size_t steps = 0;
    for (const GpuTime& gpu : gpus) {
        if (gpu.steps.empty()) return 0;
        steps += gpu.steps.size();
    }
    return steps;
}

RunFigures measure(const Study& study, const std::vector<GpuTime>& gpus, bool perStep,
                   const CancelToken& cancel) {
    RunFigures figures;
    if (const auto step = medianStep(collectSteps(study.job())))
        figures[{"step", "median step time"}] = {*step};
    for (const PhaseTotal& phase : totalPhases(study.job()))
        figures[{"phase", phase.name + " (mean)"}] = {phase.total / phase.count, phase.count};

    const auto divisor =
        static_cast<Nanos>(std::max<std::size_t>(1, perStep ? stepsOnGpus(gpus) : gpus.size()));
    for (const auto& [name, field] : {std::pair("span", &TimeSplit::span),
                                      {"compute", &TimeSplit::compute},
                                      {"communication", &TimeSplit::comm},
                                      {"exposed communication", &TimeSplit::exposedComm},
                                      {"exposed copies", &TimeSplit::exposedCopy},
                                      {"idle", &TimeSplit::idle}}) {
        Nanos sum = 0;
        for (const GpuTime& gpu : gpus) {
            if (!perStep) sum = saturatingSum(sum, gpu.whole.*field);
            for (const GpuTime::OfStep& step : gpu.steps)
                sum = saturatingSum(sum, perStep ? step.split.*field : 0);
        }
        if (!gpus.empty()) figures[{"gpu", name}] = {sum / divisor};
    }
    // A GPU runs behind its host, so a recording holds more work than its marked steps launched.
    Scope kernels = Scope::kernels();
    if (perStep) kernels.range = {};
    for (const GpuTime& gpu : gpus) {
        for (const GpuTime::OfStep& step : gpu.steps) kernels.range.include(step.range);
    }
    for (const NameStatistics& kernel : statisticsByName(study, kernels, cancel))
        figures[{"kernel", kernel.name}] = {kernel.total / divisor, kernel.count, kNone,
                                            ratio(kernel.total, kernel.count)};

    std::map<std::string, std::vector<std::pair<Nanos, CollectiveId>>> transfers;
    for (const CollectiveId id : study.listed) {
        const Figures& each = study.figures[id];
        const std::string size = each.bytes ? formatBytes(*each.bytes) : "unknown size";
        if (each.transfer)
            transfers[fmt::format("{} of {} ({})", nameOf(study.collective(id).op), size,
                                  each.partial ? "median, may include waiting" : "median transfer")]
                .emplace_back(*each.transfer, id);
    }
    for (auto& [name, times] : transfers) {
        std::ranges::sort(times);
        const auto [upper, example] = times[times.size() / 2];
        figures[{"collective", name}] = {std::midpoint(times[(times.size() - 1) / 2].first, upper),
                                         std::ssize(times), example};
    }
    return figures;
}

}  // namespace

std::optional<Nanos> Change::difference() const {
    if (!absentIsZero && (!before || !after)) return std::nullopt;
    return after.value_or(0) - before.value_or(0);
}

std::optional<double> Change::percent() const {
    const auto change = difference();
    return change && before && *before > 0 ? std::optional(100 * ratio(*change, *before))
                                           : std::nullopt;
}

Comparison compareRuns(const Study& before, const Study& after, const CancelToken& cancel) {
    const std::vector<GpuTime> gpusBefore = measureGpuTime(before, TimeRange::all(), cancel);
    const std::vector<GpuTime> gpusAfter = measureGpuTime(after, TimeRange::all(), cancel);
    const bool perStep = stepsOnGpus(gpusBefore) > 0 && stepsOnGpus(gpusAfter) > 0;

    std::map<std::pair<std::string, std::string>, Change> merged;
    const RunFigures earlier = measure(before, gpusBefore, perStep, cancel);
    for (const auto& [key, figure] : earlier)
        merged[key] = {.before = figure.time, .countBefore = figure.count};
    for (const auto& [key, figure] : measure(after, gpusAfter, perStep, cancel)) {
        merged[key].after = figure.time;
        merged[key].countAfter = figure.count;
        merged[key].example = figure.example;
        if (const auto old = earlier.find(key); old != earlier.end() && old->second.perCall > 0)
            merged[key].percentPerCall = 100 * (figure.perCall / old->second.perCall - 1);
    }
    Comparison comparison{perStep ? "per GPU and step" : "per GPU, over the whole recording"};
    if (!perStep && !gpusBefore.empty() && !gpusAfter.empty())
        comparison.caution =
            "With no steps to divide by, a total also changes with how much work was recorded.";
    for (auto& [key, change] : merged) {
        std::tie(change.section, change.name) = key;
        change.absentIsZero =
            change.section == "kernel" && !gpusBefore.empty() && !gpusAfter.empty();
        comparison.changes.push_back(std::move(change));
    }
    std::ranges::stable_sort(comparison.changes, std::greater(), [](const Change& change) {
        return std::tuple(change.section == "step", change.section == "gpu",
                          std::abs(change.difference().value_or(0)));
    });
    return comparison;
}

}  // namespace ranklane
