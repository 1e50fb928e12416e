#include "widgets/zoom_history.h"

namespace ranklane {
namespace {

constexpr qint64 kPauseBetweenGesturesMs = 700;
constexpr std::size_t kLongestHistory = 200;

}  // namespace

void ZoomHistory::leave(TimeRange range, Move how) {
    const bool continuesGesture = how == Move::Gesture && sinceGesture_.isValid() &&
                                  sinceGesture_.elapsed() <= kPauseBetweenGesturesMs;
    if (how == Move::Gesture)
        sinceGesture_.start();
    else
        sinceGesture_.invalidate();
    if (continuesGesture) return;
    if (past_.size() == kLongestHistory) past_.erase(past_.begin());
    past_.push_back(range);
    future_.clear();
}

TimeRange ZoomHistory::travel(TimeRange now, std::vector<TimeRange>& from,
                              std::vector<TimeRange>& to) {
    if (from.empty()) return now;
    sinceGesture_.invalidate();
    to.push_back(now);
    const TimeRange next = from.back();
    from.pop_back();
    return next;
}

}  // namespace ranklane
