#pragma once

#include <QTabWidget>

#include "widgets/workspace.h"

namespace ranklane {

class CompareTab;
class SearchTab;

/// The tabs below the timeline.
class BottomTabs : public QTabWidget {
public:
    enum Tab : std::uint8_t {
        Findings,
        Collectives,
        Slices,
        GpuTime,
        Steps,
        Search,
        Compare,
        Notes
    };

    explicit BottomTabs(Workspace& workspace, QWidget* parent = nullptr);
    SearchTab& search() const { return *search_; }
    CompareTab& compare() const { return *compare_; }
    /// After a load: the tab that has most to say about this job.
    void showMostTelling();
    QSize sizeHint() const override { return {900, 230}; }

private:
    void updateTitles();
    void resizeEvent(QResizeEvent* event) override;

    Workspace& workspace_;
    SearchTab* search_;
    CompareTab* compare_;
};

QWidget* makeFindingsTab(Workspace& workspace);
QWidget* makeCollectivesTab(Workspace& workspace);
QWidget* makeSlicesTab(Workspace& workspace);
QWidget* makeGpuTimeTab(Workspace& workspace);
QWidget* makeStepsTab(Workspace& workspace);
QWidget* makeNotesTab(Workspace& workspace);

}  // namespace ranklane
