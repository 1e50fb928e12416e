#pragma once

#include <QWidget>

namespace ranklane {

/// What the empty window shows: what to drop, and a button for each action.
QWidget* makeWelcome(const QList<QAction*>& actions);

}  // namespace ranklane
