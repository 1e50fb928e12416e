#pragma once

#include <QTabWidget>

#include "widgets/workspace.h"

namespace ranklane {

class CompareTab;
class SearchTab;
class WorkTab;

/// The tabs below the timeline. One with nothing to show is hidden, unless it is made current.
class BottomTabs : public QTabWidget {
public:
    enum Tab : std::uint8_t {
        Findings,
        WhySlow,
        Collectives,
        Work,
        Steps,
        Logs,
        Stacks,
        Compare,
        Search,
        Notes
    };

    explicit BottomTabs(Workspace& workspace, QWidget* parent = nullptr);
    SearchTab& search() const { return *search_; }
    WorkTab& work() const { return *work_; }
    CompareTab& compare() const { return *compare_; }
    /// After a load: the tab that has most to say about this job.
    void showMostTelling();
    QSize sizeHint() const override { return {900, 230}; }

private:
    void followStudy();
    void hideEmpty();

    Workspace& workspace_;
    WorkTab* work_;
    SearchTab* search_;
    CompareTab* compare_;
    std::array<bool, Notes + 1> isOfUse_{};  ///< As far as the job decides that.
};

QWidget* makeFindingsTab(Workspace& workspace);
QWidget* makeWhySlowTab(Workspace& workspace);
QWidget* makeIdleTab(Workspace& workspace);
QWidget* makeCollectivesTab(Workspace& workspace);
QWidget* makeSlicesTab(Workspace& workspace);
QWidget* makeGpuTimeTab(Workspace& workspace);
QWidget* makeStepsTab(Workspace& workspace);
QWidget* makeLogsTab(Workspace& workspace);
QWidget* makeStacksTab(Workspace& workspace);
QWidget* makeNotesTab(Workspace& workspace);

}  // namespace ranklane
