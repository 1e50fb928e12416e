#pragma once

class QContextMenuEvent;

namespace ranklane {

class TimelineWidget;

/// The menu of a right click: what can be done to the mark or lane under the pointer.
void showTimelineMenu(TimelineWidget& timeline, const QContextMenuEvent& event);

}  // namespace ranklane
