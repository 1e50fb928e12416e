#pragma once

#include <QScrollArea>

#include "widgets/panels/rich_text.h"
#include "widgets/workspace.h"

namespace ranklane {

/// The Collective, Selection and Device panels in one column. Each folds away by its header.
class SidePanels : public QScrollArea {
public:
    explicit SidePanels(Workspace& workspace, QWidget* parent = nullptr);
    QSize sizeHint() const override { return {350, 600}; }
};

/// What each panel says about the Workspace's selection, or why it has nothing to say.
Page selectionPage(Workspace& workspace);
Page devicePage(Workspace& workspace);
/// A bar for each rank goes between these two.
Page collectiveFiguresPage(Workspace& workspace);
Page collectiveCallPage(Workspace& workspace);

}  // namespace ranklane
