#include "core/analysis/history/curves.h"

#include <fmt/format.h>

#include "core/analysis/detail/median.h"
#include "core/analysis/run/metric_keys.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

constexpr std::size_t kMostOddRanks = 8;

Curve stepTimeCurveOf(std::span<const Leg> legs) {
    Curve curve{
        .key = std::string(Curve::kStepTimeKey), .title = "Step time", .unit = "s", .isMain = true};
    for (const Leg& leg : legs) {
        bool isFirst = true;
        for (std::size_t i = 0; i < leg.steps.size(); ++i) {
            if (const auto duration = leg.steps[i]->duration)
                curve.band.add(leg.endOf(i), ratio(*duration, kSecond),
                               std::exchange(isFirst, false));
        }
    }
    return curve;
}

/// Where several ranks log a figure, their values lie at the first one's steps.
class RankCurveMaker {
public:
    RankCurveMaker(const WholeRun& run, const Metric& metric) : run_(run), metric_(metric) {}

    Curve make() {
        curve_ = {.key = metric_.key, .title = metric_.name};
        for (std::uint32_t leg = 0; leg < run_.legs.size(); ++leg) addLeg(leg);
        return std::move(curve_);
    }

private:
    void forEach(std::uint32_t leg, const std::function<void(OwnSamples&)>& take) const {
        forEachOwner(run_.metrics, metric_, run_.legs, leg, [&](OwnSamples& own) {
            take(own);
            return true;
        });
    }

    static double levelOf(const std::vector<Sample>& samples) {
        double sum = 0;
        for (const Sample& each : samples) sum += std::isfinite(each.value) ? each.value : 0;
        return sum / static_cast<double>(samples.size());
    }

    /// The least and the most that a rank's mean may be, to stay in the band.
    static std::pair<double, double> usualLevels(std::vector<double> levels) {
        if (levels.size() < 4) return {-INFINITY, INFINITY};
        const double usual = median(levels);
        for (double& each : levels) each = std::abs(each - usual);
        const double room = std::max(0.1 * std::abs(usual), 8 * median(levels));
        return {usual - room, usual + room};
    }

    void addLeg(std::uint32_t leg) {
        std::vector<Sample> leading;
        std::vector<double> levels;
        forEach(leg, [&](OwnSamples& own) {
            levels.push_back(levelOf(own.samples));
            if (leading.empty()) leading = std::move(own.samples);
        });
        curve_.owners = std::max(curve_.owners, std::ssize(levels));
        if (levels.size() > 1) return addBand(leg, leading, usualLevels(levels));
        for (const Sample& each : leading)
            curve_.band.add(each.time, each.value, &each == leading.data());
    }

    void addBand(std::uint32_t leg, const std::vector<Sample>& leading,
                 std::pair<double, double> usual) {
        std::map<std::int64_t, std::pair<Nanos, std::pair<float, float>>> byStep;
        forEach(leg, [&](const OwnSamples& own) {
            const double level = levelOf(own.samples);
            if ((level < usual.first || level > usual.second) &&
                curve_.lines.size() < kMostOddRanks) {
                Curve::Line& line = curve_.lines.emplace_back(Curve::Line{
                    .label = fmt::format("rank {}", own.rank.value_or(0)), .isOdd = true});
                for (const Sample& each : own.samples) line.trail.add(each.time, each.value, false);
                return;
            }
            auto next = byStep.begin();
            for (std::size_t i = 0; i < own.samples.size(); ++i) {
                const Sample& each = own.samples[i];
                const auto value = static_cast<float>(
                    std::isinf(each.value) ? each.value : std::clamp(each.value, -1e38, 1e38));
                const std::int64_t key =
                    leading.front().step == kNoStep ? static_cast<std::int64_t>(i) : each.step;
                // Ranks mostly log the same steps.
                if (next == byStep.end() || next->first != key)
                    next = byStep.try_emplace(key, each.time, std::pair(value, value)).first;
                auto& [low, high] = (next++)->second.second;
                low = std::isnan(value) ? value : std::min(low, value);
                high = std::max(high, value);
            }
        });
        bool isFirst = true;
        for (const auto& [step, own] : byStep)
            curve_.band.add(own.first, own.second.first, own.second.second,
                            std::exchange(isFirst, false));
    }

    const WholeRun& run_;
    const Metric& metric_;
    Curve curve_;
};

StepAxis stepAxisOf(const WholeRun& run) {
    StepAxis axis;
    for (std::uint32_t l = 0; l < run.legs.size(); ++l) {
        const Leg& leg = run.legs[l];
        if (!leg.steps.empty())
            axis.add(leg.startOf(0), std::max<std::int64_t>(0, leg.firstStep() - 1), true);
        for (std::size_t i = 0; i < leg.steps.size(); ++i)
            axis.add(leg.endOf(i), leg.steps[i]->number, false);
        if (!leg.steps.empty() || run.metrics.all.empty()) continue;
        bool isFirst = true;
        for (const Sample& each :
             leadingSamples(run.metrics, run.metrics.all.data(), run.legs, l)) {
            if (each.step != kNoStep) axis.add(each.time, each.step, std::exchange(isFirst, false));
        }
    }
    return axis;
}

void settleScale(Curve& curve, bool isLoss) {
    Trail::Point all = curve.band.whole();
    for (const Curve::Line& line : curve.lines) all.add(line.trail.whole());
    curve.isPositive = all.numbers > 0 && all.low > 0;
    curve.suitsLogScale = curve.isPositive && !curve.isOfGpus &&
                          all.high > (isLoss ? 3.0F : 20.0F) * all.low &&
                          (isLoss || curve.key == Curve::kStepTimeKey || isGradientNorm(curve.key));
}

}  // namespace

std::vector<Curve> metricCurvesOf(const WholeRun& run) {
    std::vector<Curve> curves;
    curves.reserve(run.metrics.all.size());
    for (const Metric& metric : run.metrics.all)
        curves.push_back(RankCurveMaker(run, metric).make());
    return curves;
}

Curves curvesOf(const JudgedJob& study, std::vector<Curve> ofMetrics) {
    const WholeRun& run = study.run();
    Curves curves{.steps = stepAxisOf(run)};
    const bool hasGoneBad =
        std::ranges::count(study.diagnosis.findings, FindingKind::NonFinite, &Finding::kind) > 0;
    curves.all = std::move(ofMetrics);
    for (std::size_t i = 0; i < curves.all.size(); ++i) {
        curves.all[i].isMain = i == 0 || (&run.metrics.all[i] == run.metrics.gradientNorm() &&
                                          (hasGoneBad || run.telemetry.gpus.empty()));
    }
    curves.all.insert(curves.all.begin() + (curves.all.empty() ? 0 : 1), stepTimeCurveOf(run.legs));
    std::ranges::move(gpuCurvesOf(study), std::back_inserter(curves.all));
    std::erase_if(curves.all,
                  [](const Curve& each) { return each.band.empty() && each.lines.empty(); });
    std::ranges::stable_partition(curves.all, &Curve::isMain);
    for (Curve& curve : curves.all) {
        settleScale(curve, contains(curve.key, "loss"));
        curves.range.include(curve.band.range());
        for (const Curve::Line& line : curve.lines) curves.range.include(line.trail.range());
    }
    for (const Leg& leg : run.legs)
        curves.range.include(leg.steps.empty() || curves.all.empty() ? TimeRange() : leg.range);
    return curves;
}

Overlays overlaysOf(const Curves& own, const JudgedJob& baseline) {
    const WholeRun& run = baseline.run();
    Overlays overlays;
    const auto lay = [&](std::string_view key, const std::map<std::int64_t, double>& byStep) {
        if (std::ranges::count(own.all, key, &Curve::key) == 0) return;
        Trail& trail = overlays[std::string(key)];
        for (const auto& [step, value] : byStep) {
            const std::optional<Nanos> time = own.steps.timeOf(step);
            // The steps that this run did twice lie between.
            const bool followsGap = time && !trail.empty() &&
                                    !own.steps.stepAt(std::midpoint(trail.range().end, *time));
            if (time) trail.add(*time, value, followsGap);
        }
    };
    std::map<std::int64_t, double> byStep;
    for (const Leg& leg : run.legs) {
        for (const Step* step : leg.steps) {
            if (step->duration) byStep[step->number] = ratio(step->duration.value_or(0), kSecond);
        }
    }
    lay(Curve::kStepTimeKey, byStep);
    for (const Metric& metric : run.metrics.all) {
        byStep.clear();
        for (std::uint32_t leg = 0; leg < run.legs.size(); ++leg) {
            for (const Sample& each : leadingSamples(run.metrics, &metric, run.legs, leg))
                byStep[each.step] = each.value;
        }
        lay(metric.key, byStep);
    }
    return overlays;
}

}  // namespace ranklane
