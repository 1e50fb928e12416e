#pragma once

#include "core/analysis/findings/judged_job.h"
#include "core/analysis/history/trail.h"

/// A run's series, ready to draw. Times are aligned.
namespace ranklane {

/// One figure, of one owner or of many.
struct Curve {
    struct Line {
        std::string label;
        Trail trail;
        std::optional<std::uint32_t> gpu;  ///< Into Telemetry::gpus.
        bool isOdd = false;                ///< It leaves the band.
    };
    static constexpr std::string_view kStepTimeKey = "step time";

    std::string key;
    std::string title;
    std::string unit;
    std::int64_t owners = 1;
    bool isOfGpus = false;
    bool isMain = false;  ///< Shown before the rest is asked for.
    bool suitsLogScale = false;
    bool isPositive = false;
    Trail band;  ///< Of all owners that have no line.
    std::vector<Line> lines;
};

/// Steps against time.
class StepAxis {
public:
    /// In order of time.
    void add(Nanos time, std::int64_t step, bool startsLeg);
    bool empty() const { return stretches_.empty(); }
    /// Empty where no steps ran.
    std::optional<std::int64_t> stepAt(Nanos time) const;
    /// When it was last done. Empty if it never was.
    std::optional<Nanos> timeOf(std::int64_t step) const;
    /// The multiples of `stride` that were done within `range`, each time that they were.
    std::vector<std::pair<Nanos, std::int64_t>> multiplesIn(TimeRange range,
                                                            std::int64_t stride) const;
    std::int64_t stepsIn(TimeRange range) const;

private:
    /// Its steps rise.
    using Stretch = std::vector<std::pair<Nanos, std::int64_t>>;
    static Nanos timeIn(const Stretch& stretch, std::int64_t step);
    static std::int64_t stepIn(const Stretch& stretch, Nanos time);

    std::vector<Stretch> stretches_;
};

struct Curves {
    std::vector<Curve> all;  ///< The main ones first.
    StepAxis steps;
    TimeRange range;
};

/// One for each metric, in order. They need no verdict, and are most of the work.
std::vector<Curve> metricCurvesOf(const WholeRun& run);
Curves curvesOf(const JudgedJob& study, std::vector<Curve> ofMetrics);
/// Of each figure of the GPUs.
std::vector<Curve> gpuCurvesOf(const JudgedJob& study);

/// Another run's curves, by key, at the times at which this run did the same steps.
using Overlays = std::map<std::string, Trail, std::less<>>;
Overlays overlaysOf(const Curves& own, const JudgedJob& baseline);

}  // namespace ranklane
