#include "widgets/tabs/tabs.h"

#include <QBoxLayout>
#include <QSplitter>

#include "core/writers/tables.h"
#include "widgets/tabs/compare_tab.h"
#include "widgets/tabs/search_tab.h"

namespace ranklane {
namespace {

class NotesTab : public Panel {
public:
    explicit NotesTab(Workspace& workspace)
        : Panel(workspace), table_(new TableView(workspace, "Import notes")) {
        layOutSideBySide(*this, {{table_, 1}});
    }

private:
    void refresh() override {
        table_->setTable(
            notesTable(workspace().scene().study),
            "Every file was read as it is: nothing was repaired, guessed or left out.");
    }

    TableView* table_;
};

}  // namespace

QWidget* makeNotesTab(Workspace& workspace) {
    return new NotesTab(workspace);
}

void layOutSideBySide(QWidget& owner, const std::vector<std::pair<QWidget*, int>>& parts) {
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    QList<int> sizes;
    for (const auto& [widget, share] : parts) {
        splitter->addWidget(widget);
        splitter->setStretchFactor(splitter->count() - 1, share);
        sizes << share * 1000;
    }
    splitter->setSizes(sizes);
    auto* row = new QHBoxLayout(&owner);
    row->setContentsMargins({});
    row->addWidget(splitter);
}

BottomTabs::BottomTabs(Workspace& workspace, QWidget* parent)
    : QTabWidget(parent),
      workspace_(workspace),
      search_(new SearchTab(workspace)),
      compare_(new CompareTab(workspace)) {
    setAccessibleName("Tables and plots");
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

void BottomTabs::updateTitles() {
    const auto counted = [](const QString& title, std::size_t count) {
        return count == 0 ? title : title + " (" + QString::number(count) + ")";
    };
    const auto& findings = workspace_.study().diagnosis.findings;
    setTabText(Findings, counted("Findings", static_cast<std::size_t>(std::ranges::count_if(
                                                 findings, [](const Finding& each) {
                                                     return each.kind != "undecided";
                                                 }))));
    setTabText(Notes, counted("Import notes", notesTable(workspace_.scene().study).rowCount));
}

void BottomTabs::showMostTelling() {
    const Study& study = workspace_.study();
    const auto any = [&](auto test) {
        return std::ranges::any_of(study.job().traces(),
                                   [&](const auto& trace) { return test(*trace); });
    };
    const bool found = std::ranges::any_of(study.diagnosis.findings, [](const Finding& each) {
        return each.kind != "undecided" || each.collective != kNone;
    });
    if (found)
        setCurrentIndex(Findings);
    else if (!study.job().failed().empty())
        setCurrentIndex(Notes);
    else if (!study.listed.empty())
        setCurrentIndex(Collectives);
    else
        setCurrentIndex(any([](const Trace& trace) { return trace.steps.size() > 10; }) ? Steps
                                                                                        : Slices);
}

}  // namespace ranklane
