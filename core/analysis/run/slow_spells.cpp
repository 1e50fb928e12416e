#include "core/analysis/run/slow_spells.h"

#include <cmath>

#include "core/analysis/detail/median.h"
#include "core/analysis/run/thresholds.h"

namespace ranklane {
namespace {

using namespace run_thresholds;

/// The median step time of one entry, or of a few neighbours in a long run.
struct Level {
    LegPlace first;
    LegPlace last;
    Nanos step = 0;
    std::int64_t count = 0;
};
using Levels = std::span<const Level>;

std::vector<Level> levelsOf(std::span<const Leg> legs) {
    constexpr std::size_t kMostLevels = 2000;
    std::size_t entries = 0;
    for (const Leg& leg : legs) entries += leg.steps.size();
    const auto width = static_cast<std::uint32_t>(entries / kMostLevels + 1);
    std::vector<Level> levels;
    std::vector<Nanos> times;
    for (std::uint32_t l = 0; l < legs.size(); ++l) {
        const auto size = static_cast<std::uint32_t>(legs[l].steps.size());
        // A first step warms up.
        for (std::uint32_t first = size > 2 ? 1 : 0; first < size; first += width) {
            Level level{{l, first}, {l, std::min(first + width, size) - 1}};
            times.clear();
            for (std::uint32_t i = first; i <= level.last.index; ++i) {
                if (legs[l].steps[i]->duration.value_or(0) > 0)
                    times.push_back(legs[l].steps[i]->duration.value_or(0));
                level.count += legs[l].countAt(i);
            }
            if (times.empty()) continue;
            level.step = median(times);
            levels.push_back(level);
        }
    }
    return levels;
}

double quantileOf(Levels levels, double share) {
    std::vector<Nanos> times;
    std::ranges::transform(levels, std::back_inserter(times), &Level::step);
    return static_cast<double>(quantile(times, share));
}

double timeIn(Levels levels, double over = 0) {
    double time = 0;
    for (const Level& each : levels)
        time += (static_cast<double>(each.step) - over) * static_cast<double>(each.count);
    return time;
}

/// The stretch that lies most above `bar`, where no one sample weighs much.
Levels stretchAbove(Levels levels, double bar) {
    constexpr double kMostWeight = 0.1;
    Levels best;
    double most = 0;
    double sum = 0;
    for (std::size_t first = 0, i = 0; i < levels.size(); ++i) {
        sum += std::clamp(std::log(static_cast<double>(levels[i].step) / bar), -kMostWeight,
                          kMostWeight);
        if (sum > most) std::tie(best, most) = std::pair(levels.subspan(first, i + 1 - first), sum);
        if (sum <= 0) std::tie(first, sum) = std::pair(i + 1, 0);
    }
    return best;
}

class SpellFinder {
public:
    SpellFinder(std::span<const Leg> legs, const Metrics& metrics)
        : legs_(legs), metrics_(metrics) {}

    /// Returns the levels of the spell, if there is one.
    Levels search(Levels all, bool endsRun, std::vector<SlowSpell>& spells) const {
        const bool areFew = endsRun && !all.empty() && all.size() < 2 * kFewestSamplesAtLevel &&
                            all.back().count * std::int64_t{kFewestMeansAtLevel} >=
                                std::int64_t{kFewestSamplesAtLevel};
        const std::size_t fewest = areFew ? kFewestMeansAtLevel : kFewestSamplesAtLevel;
        if (all.size() < 2 * fewest) return {};
        const double low = std::min(quantileOf(all, 0.25),
                                    quantileOf(all.first(std::max(fewest, all.size() / 10)), 0.5));
        Levels slow = stretchAbove(all, low * std::sqrt(kLeastSlowdown));
        const auto before = [&] {
            return all.first(static_cast<std::size_t>(slow.data() - all.data()));
        };
        if (slow.size() < fewest || before().size() < fewest) return {};
        const double was = quantileOf(before().first(std::max(fewest, before().size() / 2)), 0.5);
        const std::size_t edge = std::max(fewest / 2, slow.size() / 10);
        // Noise is passed by halfway between the levels.
        const double halfway = std::sqrt(was * quantileOf(slow, 0.5));
        const bool creeps =
            !areFew &&
            quantileOf(slow.first(edge), 0.5) < std::sqrt(was * quantileOf(slow.last(edge), 0.5)) &&
            quantileOf(slow.last(edge), 0.5) > 1.05 * quantileOf(slow.first(slow.size() / 2), 0.5);
        if (!creeps) slow = stretchAbove(all, halfway);
        if (slow.size() < fewest || before().size() < fewest) return {};
        const Levels high = creeps ? slow.last(edge) : slow;
        const double usual = creeps ? was : quantileOf(before(), 0.5);
        const bool lasts =
            static_cast<std::size_t>(all.data() + all.size() - (slow.data() + slow.size())) <=
            std::max<std::size_t>(2, slow.size() / 20);
        const double lost =
            std::min(timeIn(slow, usual), timeIn(slow, 0) * (1 - usual / quantileOf(high, 0.75)));
        if (quantileOf(high, 0.5) < (areFew ? kLeastSlowdownOfFew : kLeastSlowdown) * usual ||
            quantileOf(high, 0.2) <= quantileOf(before(), 0.8) ||
            lost < (lasts ? kLeastSlowdownCost : kLeastPassingSlowdownCost) * timeIn(all))
            return {};
        const Level& first = slow.front();
        const Level& last = lasts ? all.back() : slow.back();
        const Leg& firstLeg = legs_[first.first.leg];
        const SlowSpell spell{
            first.first,
            last.last,
            firstLeg.steps[first.first.index]->number - firstLeg.countAt(first.first.index) + 1,
            legs_[last.last.leg].steps[last.last.index]->number,
            {firstLeg.startOf(first.first.index), legs_[last.last.leg].endOf(last.last.index)},
            std::llround(usual),
            std::llround(quantileOf(high, 0.5)),
            std::llround(std::min<double>(lost, kMaxTime)),
            creeps,
            lasts && endsRun};
        if (hasMoreWork(spell, before().back().last.leg)) return {};
        spells.push_back(spell);
        return slow;
    }

private:
    /// During the spell, over before it.
    std::optional<double> changeOf(const Metric* metric, const SlowSpell& spell,
                                   std::uint32_t legBefore) const {
        std::vector<double> before;
        std::vector<double> during;
        for (const Sample& each : leadingSamples(metrics_, metric, legs_, legBefore)) {
            if (each.time <= spell.range.start && std::isfinite(each.value))
                before.push_back(each.value);
        }
        for (const Sample& each : leadingSamples(metrics_, metric, legs_, spell.last.leg)) {
            if (spell.range.contains(each.time) && std::isfinite(each.value))
                during.push_back(each.value);
        }
        if (before.empty() || during.empty() || median(before) <= 0) return std::nullopt;
        return median(during) / median(before);
    }

    /// A batch or a sequence that grows makes steps longer by design.
    bool hasMoreWork(const SlowSpell& spell, std::uint32_t legBefore) const {
        const Metric* size =
            metrics_.find({"batch_size", "bsz", "seq_len", "seqlen", "sequence_length",
                           "response_length", "completion_length", "mean_length"});
        const Metric* rate =
            metrics_.find({"tflop", "mfu", "tokens_per_s", "tokens_s", "tok_s", "tps", "wps",
                           "samples_per_s", "samples_s", "throughput"});
        return changeOf(size, spell, legBefore) > 1.1 || changeOf(rate, spell, legBefore) > 0.98;
    }

    std::span<const Leg> legs_;
    const Metrics& metrics_;
};

}  // namespace

RunPace findSlowSpells(const Job& job, std::span<const Leg> legs, const Metrics& metrics) {
    constexpr std::size_t kMostSpells = 3;
    const std::vector<Level> levels = levelsOf(legs);
    if (levels.empty()) return {};
    // A job that goes on with other ranks has another pace.
    const auto sizeOf = [&](const Level& each) {
        return job.attempts()[legs[each.first.leg].attempt].worldSize;
    };
    const auto other = std::find_if(levels.rbegin(), levels.rend(), [&](const Level& each) {
        return sizeOf(each) && sizeOf(levels.back()) && sizeOf(each) != sizeOf(levels.back());
    });
    RunPace pace;
    std::vector<Level> usual(levels.begin(), other.base());
    std::vector<Levels> open = {Levels(other.base(), levels.end())};
    while (!open.empty()) {
        const Levels part = open.back();
        open.pop_back();
        const bool endsRun = part.data() + part.size() == levels.data() + levels.size();
        const Levels slow = pace.spells.size() < kMostSpells
                                ? SpellFinder(legs, metrics).search(part, endsRun, pace.spells)
                                : Levels();
        if (slow.empty()) {
            usual.insert(usual.end(), part.begin(), part.end());
            continue;
        }
        const Levels before(part.data(), slow.data());
        open.push_back(part.subspan(before.size() + slow.size()));
        if (pace.spells.back().creeps)
            std::ranges::copy(before.first(before.size() / 2), std::back_inserter(usual));
        else
            open.push_back(before);
    }
    std::ranges::sort(pace.spells, {}, &SlowSpell::first);
    pace.usualStep = std::llround(quantileOf(usual, 0.5));
    return pace;
}

}  // namespace ranklane
