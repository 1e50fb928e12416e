#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "core/base/time.h"

/// Time to pixels and back, with no window needed.
namespace ranklane {

/// The shortest range that can fill the view.
inline constexpr Nanos kShortestRange = 10;

/// Shows `range` in `width` columns. The columns lie on a grid that starts at `origin`, so a pan
/// moves the picture by whole columns and nothing shimmers.
class TimeScale {
public:
    TimeScale(TimeRange range, Nanos origin, double width);

    double nanosPerColumn() const { return step_; }
    /// A nearby time is subtracted before anything becomes a double, so nanoseconds survive.
    double columnOf(Nanos time) const {
        return static_cast<double>(time - start_) * columnsPerNano_ + phase_;
    }
    Nanos timeAt(double column) const { return start_ + std::llround((column - phase_) * step_); }

private:
    Nanos start_;
    double step_;
    double columnsPerNano_;
    double phase_;
};

/// `range` made `factor` times as long, with the time at `share` of its width staying in place.
TimeRange zoomed(TimeRange range, double share, double factor);
/// `range` moved by `share` of its length, and by at least a nanosecond.
TimeRange panned(TimeRange range, double share);
/// `range` shortened and moved as little as possible to lie within `bounds`.
TimeRange keptNear(TimeRange range, TimeRange bounds);

struct Tick {
    Nanos time = 0;
    std::string label;
};
/// Round times from `origin`, far enough apart for their labels.
std::vector<Tick> rulerTicks(TimeRange range, Nanos origin, double width, double characterWidth);

}  // namespace ranklane
