#pragma once

#include <QMenu>

#include "widgets/workspace.h"

namespace ranklane {

/// Chooses the attempt or profiler window that fills the timeline. Disabled where there is one.
class PeriodsMenu : public QMenu {
public:
    PeriodsMenu(Workspace& workspace, QWidget* parent);

private:
    void fill();

    Workspace& workspace_;
};

}  // namespace ranklane
