#include "core/analysis/comparison.h"

#include <map>
#include <numeric>

#include "core/analysis/gpu_time.h"
#include "core/analysis/slice_statistics.h"
#include "core/analysis/steps.h"

namespace ranklane {
namespace {

struct Figure {
    Nanos time = 0;
    std::optional<std::int64_t> count;
    CollectiveId example = kNone;
    double perCall = 0;  ///< Of a kernel.
};
using RunFigures = std::map<Subject, Figure>;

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
        figures[{.section = Section::Step}] = {*step};
    for (const PhaseTotal& phase : totalPhases(study.job()))
        figures[{Section::Phase, phase.name}] = {phase.total / phase.count, phase.count};

    const auto divisor =
        static_cast<Nanos>(std::max<std::size_t>(1, perStep ? stepsOnGpus(gpus) : gpus.size()));
    for (const auto& [share, field] : {std::pair(GpuShare::Span, &TimeSplit::span),
                                       {GpuShare::Compute, &TimeSplit::compute},
                                       {GpuShare::Comm, &TimeSplit::comm},
                                       {GpuShare::ExposedComm, &TimeSplit::exposedComm},
                                       {GpuShare::ExposedCopy, &TimeSplit::exposedCopy},
                                       {GpuShare::Idle, &TimeSplit::idle}}) {
        Nanos sum = 0;
        for (const GpuTime& gpu : gpus) {
            if (!perStep) sum = saturatingSum(sum, gpu.whole.*field);
            for (const GpuTime::OfStep& step : gpu.steps)
                sum = saturatingSum(sum, perStep ? step.split.*field : 0);
        }
        if (!gpus.empty()) figures[{.section = Section::Gpu, .share = share}] = {sum / divisor};
    }
    // A GPU runs behind its host, so a recording holds more work than its marked steps launched.
    Scope kernels = Scope::kernels();
    kernels.launchedInSteps = perStep;
    for (const NameStatistics& kernel : statisticsByName(study, kernels, cancel))
        figures[{Section::Kernel, kernel.name}] = {kernel.total / divisor, kernel.count, kNone,
                                                   ratio(kernel.total, kernel.count)};

    std::map<Subject, std::vector<std::pair<Nanos, CollectiveId>>> transfers;
    for (const CollectiveId id : study.listed) {
        const Figures& each = study.figures[id];
        if (each.transfer)
            transfers[{.section = Section::Collective,
                       .op = study.collective(id).op,
                       .bytes = each.bytes,
                       .mayIncludeWaiting = each.partial}]
                .emplace_back(*each.transfer, id);
    }
    for (auto& [subject, times] : transfers) {
        std::ranges::sort(times);
        const auto [upper, example] = times[times.size() / 2];
        figures[subject] = {std::midpoint(times[(times.size() - 1) / 2].first, upper),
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

    std::map<Subject, Change> merged;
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
    const bool bothOnGpus = !gpusBefore.empty() && !gpusAfter.empty();
    Comparison comparison{.perStep = perStep, .dependsOnLength = !perStep && bothOnGpus};
    for (auto& [key, change] : merged) {
        change.subject = key;
        change.absentIsZero = key.section == Section::Kernel && bothOnGpus;
        comparison.changes.push_back(std::move(change));
    }
    std::ranges::stable_sort(comparison.changes, std::greater(), [](const Change& change) {
        return std::tuple(change.subject.section == Section::Step,
                          change.subject.section == Section::Gpu,
                          std::abs(change.difference().value_or(0)));
    });
    return comparison;
}

}  // namespace ranklane
