#include "widgets/tabs/tabs.h"

#include <QTabBar>

#include "core/report/tables.h"
#include "widgets/tabs/compare_tab.h"
#include "widgets/tabs/search_tab.h"

namespace ranklane {

BottomTabs::BottomTabs(Workspace& workspace, QWidget* parent)
    : QTabWidget(parent),
      workspace_(workspace),
      search_(new SearchTab(workspace)),
      compare_(new CompareTab(workspace)) {
    setAccessibleName("Tables and plots");
    tabBar()->setAccessibleName("Tabs");
    setUsesScrollButtons(false);
    setElideMode(Qt::ElideRight);
    addTab(makeFindingsTab(workspace), "Findings");
    addTab(makeCollectivesTab(workspace), "Collectives");
    addTab(makeSlicesTab(workspace), "Kernels and slices");
    addTab(makeGpuTimeTab(workspace), "GPU time");
    addTab(makeStepsTab(workspace), "Steps");
    addTab(search_, "Search");
    addTab(compare_, "Compare");
    addTab(makeNotesTab(workspace), "Import notes");
    connect(&workspace, &Workspace::studyChanged, this, &BottomTabs::updateTitles);
    connect(&workspace, &Workspace::areaChanged, this, [this] {
        if (workspace_.scene().area && currentIndex() != GpuTime) setCurrentIndex(Slices);
    });
}

void BottomTabs::resizeEvent(QResizeEvent* event) {
    updateTitles();
    QTabWidget::resizeEvent(event);
}

void BottomTabs::updateTitles() {
    const bool narrow = width() < 60 * fontMetrics().horizontalAdvance(u'm');
    setTabText(Slices, narrow ? "Kernels" : "Kernels and slices");
    const auto counted = [](const QString& title, std::size_t count) {
        return count == 0 ? title : title + " (" + QString::number(count) + ")";
    };
    const auto& findings = workspace_.study().diagnosis.findings;
    setTabText(Findings, counted("Findings", static_cast<std::size_t>(std::ranges::count_if(
                                                 findings, [](const Finding& each) {
                                                     return !each.isLackOfEvidence();
                                                 }))));
    setTabText(Notes, counted(narrow ? "Notes" : "Import notes",
                              notesTable(workspace_.scene().study).rowCount));
}

void BottomTabs::showMostTelling() {
    const Study& study = workspace_.study();
    // A profile marks a few steps, and has more to say about its kernels.
    const bool tellsOfSteps = std::ranges::any_of(study.job().traces(), [](const auto& trace) {
        return trace->steps.size() > 10 ||
               (!trace->steps.empty() &&
                (trace->groups.front().workKinds & maskOf(Kind::Step)) != 0);
    });
    const bool found = std::ranges::any_of(study.diagnosis.findings, [](const Finding& each) {
        return !each.isLackOfEvidence() || each.collective != kNone;
    });
    if (found)
        setCurrentIndex(Findings);
    else if (!study.job().failed().empty())
        setCurrentIndex(Notes);
    else if (!study.listed.empty())
        setCurrentIndex(Collectives);
    else
        setCurrentIndex(tellsOfSteps ? Steps : Slices);
}

}  // namespace ranklane
