#pragma once

#include <QElapsedTimer>

#include <vector>

#include "core/base/time.h"

namespace ranklane {

/// The ranges that were in view, for going back and forward.
class ZoomHistory {
public:
    /// Gestures that follow each other closely are one step. A jump is always a step of its own.
    enum class Move : std::uint8_t { Gesture, Jump };

    void leave(TimeRange range, Move how);
    /// These give the range to show in place of `now`: `now` itself at the end of the history.
    TimeRange back(TimeRange now) { return travel(now, past_, future_); }
    TimeRange forward(TimeRange now) { return travel(now, future_, past_); }

private:
    TimeRange travel(TimeRange now, std::vector<TimeRange>& from, std::vector<TimeRange>& to);

    std::vector<TimeRange> past_;
    std::vector<TimeRange> future_;
    QElapsedTimer sinceGesture_;
};

}  // namespace ranklane
