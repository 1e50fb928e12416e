#include "core/readers/step_log/series_layout.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/text/strings.h"

namespace ranklane::steplog {
namespace {

/// A total grows with every line, at about the rate that would have brought it here from step 0.
bool isRunningTotal(const std::vector<const LogLine*>& steps) {
    std::vector<double> rates;
    std::size_t falls = 0;
    const LogLine* highest = steps.front();
    for (std::size_t i = 1; i < steps.size(); ++i) {
        const std::int64_t gap = steps[i]->step.value_or(0) - steps[i - 1]->step.value_or(0);
        const Nanos growth = steps[i]->duration.value_or(0) - steps[i - 1]->duration.value_or(0);
        if (gap <= 0) continue;
        if (growth > 0)
            rates.push_back(ratio(growth, gap));
        else
            ++falls;
        if (steps[i]->step > highest->step) highest = steps[i];
    }
    if (rates.empty() || falls * 20 > rates.size()) return false;
    if (rates.size() >= 20) return true;
    std::ranges::sort(rates);
    const double excess =
        ratio(highest->duration.value_or(0), std::max<std::int64_t>(1, highest->step.value_or(1))) /
        rates[rates.size() / 2];
    const bool namedAsTotal =
        containsAny(steps.front()->form, {"total", "train_time"}) && steps.front()->series.empty();
    return (namedAsTotal && rates.size() >= 2) ||
           (excess > 0.7 && excess < (rates.size() < 3 ? 1.1 : 1.4));
}

class Layout {
public:
    Layout(const Series& series, LaneId lane, TraceBuilder& builder)
        : series_(series),
          lane_(lane),
          builder_(builder),
          clocked_(hasClock(series)),
          totals_(isRunningTotal(series.steps)) {}

    Nanos run() {
        if (totals_)
            builder_.notes().add(
                "running-total",
                "The logged time is a running total. Steps last as long as it grows.");
        if (!clocked_) builder_.trace().timesAreLaidOut = true;
        if (!clocked_)
            builder_.notes().add("no-clock",
                                 "The steps have no timestamps. Their durations are laid end to "
                                 "end, so pauses do not show.");
        if (clocked_) startClock();
        begin_ = cursor_;
        auto phase = series_.phases.begin();
        for (const LogLine* step : series_.steps) {
            for (; phase != series_.phases.end() && (*phase)->number < step->number; ++phase)
                addPhase(**phase);
            addStep(*step);
        }
        for (; phase != series_.phases.end(); ++phase) addPhase(**phase);
        return cursor_;
    }

private:
    /// Leaves room before the first step for the phases that precede it and have no time.
    void startClock() {
        const LogLine& first = *series_.steps.front();
        cursor_ = first.time.value_or(0) - first.duration.value_or(0);
        for (const LogLine* phase : series_.phases) {
            if (phase->number < first.number && !phase->time && isValidTime(cursor_))
                cursor_ -= phase->duration.value_or(0);
        }
    }

    TimeRange advance(Nanos start, Nanos length) {
        if (!isValidTime(start) || !isValidTime(start + length))
            throw ReadError("its durations add up to centuries");
        cursor_ = std::max(cursor_, start + length);
        return {start, start + length};
    }

    /// The time from the previous line to this one, as far as the log tells.
    std::optional<Nanos> elapsed(const LogLine& line, std::int64_t gap, bool continues) const {
        if (totals_ && line.duration) {
            if (continues && previous_->duration && line.duration > previous_->duration)
                return *line.duration - *previous_->duration;
            return line.step == gap ? line.duration : std::nullopt;
        }
        if (line.duration)
            return ratio(kMaxTime, gap) > static_cast<double>(*line.duration) ? *line.duration * gap
                                                                              : kMaxTime;
        if (!continues || !line.time || !previous_->time || line.time < previous_->time)
            return std::nullopt;
        return *line.time - *previous_->time;
    }

    void addStep(const LogLine& line) {
        const std::int64_t number = line.step.value_or(0);
        const bool continues = previous_ != nullptr && previous_->step < line.step;
        std::int64_t gap = continues ? number - previous_->step.value_or(0) : 1;
        // The first total covers all steps so far, unless the run was resumed.
        if (!continues && totals_ && series_.steps.size() > 1 &&
            series_.steps[1]->step >= 2 * number)
            gap = std::max<std::int64_t>(1, number);
        const std::optional<Nanos> covered = elapsed(line, gap, continues);
        const std::optional<Nanos> duration =
            covered ? std::optional(*covered / gap) : std::nullopt;

        TimeRange range;
        const Nanos now = line.time.value_or(0);
        if (!clocked_)
            range = advance(cursor_, covered.value_or(0));
        else if (!line.duration)
            range = advance(now - covered.value_or(0), covered.value_or(0));
        else if (gap > 1 && continues && now > stepEnd_)
            range = advance(stepEnd_, now - stepEnd_);
        else
            range = advance(std::max(stepEnd_, now - covered.value_or(0)), covered.value_or(0));
        stepEnd_ = range.end;
        previous_ = &line;
        ++items_;

        const std::string name = gap > 1 ? fmt::format("steps {}–{}", number - gap + 1, number)
                                         : fmt::format("step {}", number);
        if (gap > 1)
            builder_.notes().add("steps-skipped",
                                 "Not every step is logged. One slice covers each gap, and a "
                                 "step's duration is the mean over it.");
        std::string fields = fmt::format(R"("step": {}, )", number);
        if (duration) fields += fmt::format(R"("duration_ns": {}, )", *duration);
        addSlice(line, range,
                 builder_.label(name, "log_step", Kind::Step, covered ? Form::Span : Form::Mark),
                 fields);
        builder_.trace().steps.push_back(
            {lane_, series_.name.empty() ? "step" : series_.name, number, range, duration});
        for (const auto& [metric, value] : line.metrics) {
            const auto [counter, isNew] = counters_.try_emplace(metric);
            if (isNew)
                counter->second =
                    builder_.addCounter({builder_.trace().lanes[lane_].process, metric});
            builder_.addSample(counter->second, {range.end, value});
        }
    }

    /// A checkpoint can happen to last as long as the steps before it, so the name counts too.
    bool sumsUp(const LogLine& line, Nanos since) const {
        const std::string name = lowercase(line.phase);
        if (items_ < 2 || cursor_ <= since ||
            containsAny(name, {"checkpoint", "ckpt", "sav", "eval", "valid", "load", "compil"}))
            return false;
        const double share = ratio(line.duration.value_or(0), cursor_ - since);
        return containsAny(name, {"epoch", "total", "train", "overall", "elapsed"})
                   ? share >= 0.9
                   : share >= 0.99 && share <= 1.05;
    }

    void addPhase(const LogLine& line) {
        const Nanos length = line.duration.value_or(0);
        Nanos& since = parentEnds_.try_emplace(line.phase, begin_).first->second;
        const bool isParent = sumsUp(line, since);
        Nanos start = isParent ? since : cursor_;
        if (clocked_ && line.time && std::abs(*line.time - cursor_) < 30 * kDay)
            start = *line.time - length;
        const TimeRange range = advance(start, length);
        if (isParent) since = range.end;
        ++items_;
        addSlice(line, range, builder_.label(line.phase, "log_phase", Kind::Phase), "");
        builder_.trace().phases.push_back({lane_, line.phase, range, isParent});
    }

    void addSlice(const LogLine& line, TimeRange range, LabelId label, std::string_view fields) {
        const ArgsId args = builder_.args().add(fmt::format(
            R"({{{}"line": {}, "text": {}}})", fields, line.number, jsonString(line.text)));
        builder_.addSlice(lane_, {range.start, range.end, label, args});
    }

    const Series& series_;
    LaneId lane_;
    TraceBuilder& builder_;
    bool clocked_;
    bool totals_;
    Nanos begin_ = 0;
    Nanos cursor_ = 0;
    Nanos stepEnd_ = -kMaxTime;
    int items_ = 0;
    const LogLine* previous_ = nullptr;
    std::map<std::string, Nanos> parentEnds_;
    std::map<std::string, std::uint32_t> counters_;
};

}  // namespace

bool hasClock(const Series& series) {
    return std::ranges::all_of(series.steps,
                               [](const LogLine* line) { return line->time.has_value(); });
}

Nanos layOutSeries(const Series& series, LaneId lane, TraceBuilder& builder) {
    return Layout(series, lane, builder).run();
}

}  // namespace ranklane::steplog
