#pragma once

#include <QList>

#include "widgets/timeline/lane_layout.h"

class QAction;

/// What keys and menus can do to the timeline.
namespace ranklane {

class TimelineWidget;
class Workspace;

/// The actions with their keys, added to the widget and working throughout its window. Menus and
/// the list of keys are made from these, so they cannot drift apart.
struct TimelineActions {
    QList<QAction*> view;
    QList<QAction*> navigate;
    QAction* fit = nullptr;
};
TimelineActions makeTimelineActions(TimelineWidget& timeline);

/// Asks for its name. `time` is aligned.
void addMark(TimelineWidget& timeline, Nanos time);
void renameMark(TimelineWidget& timeline, std::size_t index);
void removeMark(Workspace& workspace, std::size_t index);
void togglePin(Workspace& workspace, const std::string& key);
void expandAll(Workspace& workspace, bool expanded);
void selectNearMiddle(TimelineWidget& timeline, const Band& band);
/// The next or previous collective, on the selected rank where there is one.
void stepCollective(Workspace& workspace, bool forward);

}  // namespace ranklane
