#include "widgets/timeline/viewport.h"

#include <fmt/format.h>

#include "core/text/units.h"

namespace ranklane {
namespace {

/// The least round step that is at least `least`. Past ten seconds, round means as on a clock.
Nanos roundStep(double least) {
    for (Nanos power = 1; power <= kSecond; power *= 10) {
        for (const Nanos step : {power, 2 * power, 5 * power}) {
            if (static_cast<double>(step) >= least) return step;
        }
    }
    for (const Nanos seconds : {10, 30, 60, 120, 300, 600, 1800}) {
        if (static_cast<double>(seconds * kSecond) >= least) return seconds * kSecond;
    }
    Nanos step = 3600 * kSecond;
    while (static_cast<double>(step) < least && step < kMaxTime / 2) step *= 2;
    return step;
}

std::string tickLabel(Nanos time, Nanos step, Nanos largest) {
    if (time == 0) return "0";
    if (step >= 60 * kSecond) {
        const Nanos minutes = time / (60 * kSecond);
        if (minutes < 60) return fmt::format("{} min", minutes);
        return minutes % 60 == 0 ? fmt::format("{} h", minutes / 60)
                                 : fmt::format("{} h {} min", minutes / 60, minutes % 60);
    }
    if (largest >= kSecond) return formatScaled(time, 9) + " s";
    if (largest >= kMillisecond) return formatScaled(time, 6) + " ms";
    return largest >= kMicrosecond ? formatScaled(time, 3) + " µs" : fmt::format("{} ns", time);
}

}  // namespace

TimeScale::TimeScale(TimeRange range, Nanos origin, double width)
    : start_(range.start),
      step_(static_cast<double>(std::max<Nanos>(1, range.length())) / std::max(1.0, width)),
      columnsPerNano_(1 / step_),
      phase_(step_ < 1 ? 0 : std::fmod(static_cast<double>(range.start - origin), step_) / step_) {}

TimeRange zoomed(TimeRange range, double share, double factor) {
    const auto before = static_cast<double>(range.length());
    Nanos length =
        std::llround(std::clamp(before * factor, double{kShortestRange}, double{kMaxTime}));
    if (length == range.length() && factor > 1) ++length;
    const Nanos start = range.start + std::llround(share * (before - static_cast<double>(length)));
    return {start, start + length};
}

TimeRange panned(TimeRange range, double share) {
    const Nanos by =
        std::llround(std::clamp(share, -1.0, 1.0) * static_cast<double>(range.length()));
    return range.shifted(by != 0 || share == 0 ? by : std::llround(std::copysign(1, share)));
}

TimeRange keptNear(TimeRange range, TimeRange bounds) {
    const Nanos length = std::min(std::max(range.length(), kShortestRange), bounds.length());
    const Nanos start = std::clamp(range.start, bounds.start, bounds.end - length);
    return {start, start + length};
}

std::vector<Tick> rulerTicks(TimeRange range, Nanos origin, double width, double characterWidth) {
    range = range.shifted(-origin);
    const double nanosPerPixel = static_cast<double>(range.length()) / std::max(1.0, width);
    const Nanos largest = std::max(std::abs(range.start), std::abs(range.end));
    Nanos step = roundStep(nanosPerPixel * 14 * characterWidth);
    // Deep in a long job, labels have many digits and need more room.
    const std::size_t characters =
        tickLabel(largest / step * step + step, step, largest).size() + 4;
    step =
        std::max(step, roundStep(nanosPerPixel * static_cast<double>(characters) * characterWidth));
    std::vector<Tick> ticks;
    for (Nanos time = range.start / step * step; time <= range.end; time += step) {
        if (time >= range.start) ticks.push_back({origin + time, tickLabel(time, step, largest)});
    }
    return ticks;
}

}  // namespace ranklane
