#pragma once

#include "core/analysis/comparison.h"
#include "widgets/panels/panel.h"
#include "widgets/tabs/table_view.h"

namespace ranklane {

/// What changed from a baseline run to the open one.
class CompareTab : public Panel {
    Q_OBJECT

public:
    explicit CompareTab(Workspace& workspace);
    void setBaseline(StudyPointer baseline, const QString& name);
    bool hasBaseline() const { return baseline_ != nullptr; }

signals:
    /// `where` is on the screen, below the button.
    void baselineRequested(QPoint where);

private:
    void refresh() override;
    void goTo(std::size_t row);

    StudyPointer baseline_;
    QString baselineName_;
    std::vector<Change> changes_;
    TableView* table_;
};

}  // namespace ranklane
