#pragma once

#include <QWidget>

#include <functional>

#include "widgets/workspace.h"

class QLabel;

/// The small widgets around the timeline.
namespace ranklane {

/// A message that stays until it is dismissed, and blocks nothing.
class Banner : public QWidget {
public:
    Banner();
    void say(const QString& message);

private:
    void paintEvent(QPaintEvent* event) override;

    QLabel* text_;
};

class Legend : public QWidget {
public:
    explicit Legend(Workspace& workspace);
    QSize sizeHint() const override;

private:
    void paintEvent(QPaintEvent* event) override;

    Workspace& workspace_;
};

/// What the empty window shows: what to drop, and a button for each action.
QWidget* makeWelcome(const QList<QAction*>& actions);

}  // namespace ranklane
