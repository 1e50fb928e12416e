#include "core/analysis/run/metrics.h"

#include <cmath>
#include <set>

#include "core/analysis/run/metric_files.h"
#include "core/analysis/run/metric_keys.h"
#include "core/base/sort_unique.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

/// Untimed rows lie over their leg, which is made long enough to zoom into.
void spreadUntimedTables(std::span<const Leg> legs, std::vector<MetricTable>& tables) {
    struct Bounds {
        TimeRange steps;
        TimeRange lines;
        bool risesByStep = true;
        bool isOfLog = true;
    };
    std::map<std::uint32_t, Bounds> ofLeg;
    for (const MetricTable& each : tables) {
        if (each.placing != MetricTable::Placing::Evenly) continue;
        Bounds& bounds = ofLeg[each.leg];
        std::int64_t last = 0;
        bounds.isOfLog = bounds.isOfLog && !each.trace->isAside;
        forEachRow(*each.table, [&](SeriesRow row) {
            bounds.risesByStep =
                bounds.risesByStep && row.step() >= std::exchange(last, row.step());
            bounds.steps.include(std::max<std::int64_t>(0, row.step()));
            bounds.lines.include(row.line());
        });
    }
    for (MetricTable& each : tables) {
        if (each.placing != MetricTable::Placing::Evenly) continue;
        const Bounds& bounds = ofLeg[each.leg];
        each.spreadsLines = !bounds.risesByStep && bounds.isOfLog;
        const TimeRange counted = each.spreadsLines ? bounds.lines : bounds.steps;
        std::tie(each.first, each.last) = std::pair(counted.start, counted.end);
        each.spread = legs[each.leg].range.empty() ? TimeRange{0, 0} : legs[each.leg].range;
        if (!each.trace->isAside && each.leg == 0)
            each.spread.start =
                std::min(each.spread.start,
                         each.spread.end - std::min(counted.length(), kDay / kSecond) * kSecond);
    }
}

void addLogTables(const AlignedJob& study, std::span<const Leg> legs,
                  std::vector<MetricTable>& tables) {
    const Job& job = study.job();
    std::unordered_map<const LogSection*, std::uint32_t> legOfSection;
    for (std::uint32_t leg = 0; leg < legs.size(); ++leg) {
        for (const LogSection* section : job.attempts()[legs[leg].attempt].sections)
            legOfSection[section] = leg;
    }
    for (std::uint32_t t = 0; t < job.traces().size(); ++t) {
        const Trace& log = job.trace(t);
        for (const SeriesTable& table : log.series) {
            if (table.isOfGpu || table.section >= log.sections.size()) continue;
            const auto leg = legOfSection.find(&log.sections[table.section]);
            if (leg == legOfSection.end()) continue;
            using enum MetricTable::Placing;
            const bool hasSteps = !legs[leg->second].steps.empty();
            tables.push_back({&log, &table, leg->second,
                              table.writer == kNone ? std::nullopt : log.writers[table.writer].rank,
                              0, table.hasTimes ? ByTime : (hasSteps ? ByStep : Evenly),
                              job.placement(t)});
        }
    }
}

/// A process of no known rank counts as the first: most jobs let only one print.
void numberOwners(std::vector<MetricTable>& tables) {
    sortIfNeeded(tables, [](const MetricTable& each) { return std::pair(each.leg, each.rank); });
    std::optional<int> lastRank;
    std::uint32_t owner = 0;
    for (std::size_t i = 0; i < tables.size(); ++i) {
        if (i > 0 && tables[i].leg != tables[i - 1].leg)
            std::tie(lastRank, owner) = std::pair(std::nullopt, 0);
        if (lastRank && tables[i].rank != lastRank) ++owner;
        lastRank = tables[i].rank;
        tables[i].owner = owner;
    }
    sortIfNeeded(tables, [](const MetricTable& each) {
        return std::tuple(each.leg, each.owner, each.trace->isAside);
    });
}

void sortByWeight(Metrics& metrics) {
    const auto samplesOf = [&](const Metric& metric) {
        std::uint64_t count = 0;
        for (const Metric::Column column : metric.columns)
            count += metrics.tables[column.table].table->rowCount();
        return count;
    };
    std::uint64_t most = 0;
    for (const Metric& each : metrics.all)
        most = std::max(most, lossScore(each.key) > 0 ? samplesOf(each) : 0);
    // A line that is printed now and then does not stand for the training.
    const auto loss = std::ranges::max_element(metrics.all, {}, [&](const Metric& each) {
        return 4 * samplesOf(each) >= most ? lossScore(each.key) : 0;
    });
    metrics.hasLoss = most > 0;
    if (metrics.hasLoss) std::rotate(metrics.all.begin(), loss, loss + 1);
    std::stable_partition(metrics.all.begin() + (metrics.hasLoss ? 1 : 0), metrics.all.end(),
                          [](const Metric& each) { return isGradientNorm(each.key); });
}

void dropRepeatedSteps(const Metrics& metrics, std::vector<Sample>& samples) {
    if (samples.front().table == samples.back().table) return;
    const Trace* first = metrics.tables[samples.front().table].trace;
    const auto others = std::ranges::stable_partition(
        samples, [&](const Sample& each) { return metrics.tables[each.table].trace == first; });

    std::set<std::int64_t> steps;
    for (const Sample& each :
         std::span(samples.begin(), others.empty() ? samples.begin() : others.begin()))
        steps.insert(each.step);
    const bool hasNoSteps = steps.contains(kNoStep);
    samples.erase(std::remove_if(others.begin(), others.end(),
                                 [&](const Sample& each) {
                                     return hasNoSteps || !steps.insert(each.step).second;
                                 }),
                  samples.end());
}

}  // namespace

Nanos MetricTable::timeOf(std::span<const Leg> legs, SeriesRow row) const {
    if (placing == Placing::ByTime) return row.time() + shift;
    if (placing == Placing::ByStep) return legs[leg].timeOfStep(row.step());
    const double share =
        ratio((spreadsLines ? row.line() : std::max(first, row.step())) - first, last - first);
    return spread.start +
           std::llround(std::clamp(share, 0.0, 1.0) * static_cast<double>(spread.length()));
}

const Metric* Metrics::gradientNorm() const {
    const auto found = std::ranges::find_if(all, isGradientNorm, &Metric::key);
    return found == all.end() ? nullptr : &*found;
}

const Metric* Metrics::find(std::initializer_list<std::string_view> parts) const {
    const auto found = std::ranges::find_if(all, [&](const Metric& each) {
        return containsAny(each.key, parts) && !isOfEvaluation(each.key);
    });
    return found == all.end() ? nullptr : &*found;
}

Metrics gatherMetrics(const AlignedJob& study, std::span<const Leg> legs, ImportNotes& notes) {
    Metrics metrics;
    addLogTables(study, legs, metrics.tables);
    addMetricFiles(study, legs, metrics.tables, notes);
    spreadUntimedTables(legs, metrics.tables);
    numberOwners(metrics.tables);
    std::unordered_map<std::string, std::size_t> byKey;
    std::unordered_map<std::string_view, std::size_t> byName;
    for (std::uint32_t t = 0; t < metrics.tables.size(); ++t) {
        const MetricTable& own = metrics.tables[t];
        for (std::uint32_t c = 0; c < own.table->columns.size(); ++c) {
            const std::string& name = own.trace->seriesColumns[own.table->columns[c]].name;
            const auto [named, isNew] = byName.try_emplace(name);
            if (isNew)
                named->second =
                    byKey.try_emplace(metricKeyOf(name), metrics.all.size()).first->second;
            if (named->second == metrics.all.size())
                metrics.all.push_back({metricKeyOf(name), name});
            metrics.all[named->second].columns.push_back({t, c});
        }
    }
    sortByWeight(metrics);
    return metrics;
}

void forEachOwner(const Metrics& metrics, const Metric& metric, std::span<const Leg> legs,
                  std::optional<std::uint32_t> leg, const std::function<bool(OwnSamples&)>& take) {
    const auto legOf = [&](Metric::Column column) { return metrics.tables[column.table].leg; };
    std::span<const Metric::Column> rest = metric.columns;
    if (leg) rest = std::ranges::equal_range(rest, *leg, {}, legOf);
    while (!rest.empty()) {
        const MetricTable& head = metrics.tables[rest.front().table];
        OwnSamples own{head.leg, head.owner};
        for (; !rest.empty() && legOf(rest.front()) == own.leg &&
               metrics.tables[rest.front().table].owner == own.owner;
             rest = rest.subspan(1)) {
            const Metric::Column at = rest.front();
            const MetricTable& table = metrics.tables[at.table];
            own.rank = own.rank ? own.rank : table.rank;
            if (own.samples.empty()) own.samples.reserve(table.table->rowCount());
            forEachRow(*table.table, [&](SeriesRow row) {
                own.samples.push_back({table.timeOf(legs, row), row.step(), row.value(at.column),
                                       row.line(), at.table});
            });
        }
        dropRepeatedSteps(metrics, own.samples);
        sortIfNeeded(own.samples, [](const Sample& each) {
            return std::tuple(each.time, each.line, each.step);
        });
        if (!take(own)) return;
    }
}

std::optional<std::int64_t> lastStepOfLoss(const Metrics& metrics, std::span<const Leg> legs,
                                           std::uint32_t leg) {
    const std::vector<Sample> loss = leadingSamples(metrics, metrics.loss(), legs, leg);
    if (loss.empty() || loss.back().step == kNoStep) return std::nullopt;
    const MetricTable& own = metrics.tables[loss.back().table];
    return own.trace->isAside && !own.table->countsEpochs ? std::optional(loss.back().step)
                                                          : std::nullopt;
}

std::vector<Sample> leadingSamples(const Metrics& metrics, const Metric* metric,
                                   std::span<const Leg> legs, std::uint32_t leg) {
    std::vector<Sample> samples;
    if (metric == nullptr) return samples;
    forEachOwner(metrics, *metric, legs, leg, [&](OwnSamples& own) {
        samples = std::move(own.samples);
        return false;
    });
    return samples;
}

}  // namespace ranklane
