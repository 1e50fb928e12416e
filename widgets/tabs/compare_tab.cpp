#include "widgets/tabs/compare_tab.h"

#include <QPushButton>

#include "core/report/labels.h"
#include "core/report/tables.h"
#include "widgets/text.h"

namespace ranklane {

CompareTab::CompareTab(Workspace& workspace)
    : Panel(workspace), table_(new TableView(workspace, "Changes")) {
    auto* open = new QPushButton("Open a baseline…");
    table_->addControl(open);
    fillWith(table_);
    connect(open, &QPushButton::clicked, this,
            [this, open] { emit baselineRequested(open->mapToGlobal(open->rect().bottomLeft())); });
    connect(table_, &TableView::rowChosen, this, &CompareTab::goTo);
}

void CompareTab::setBaseline(StudyPointer baseline, const QString& name) {
    baseline_ = std::move(baseline);
    baselineName_ = name;
    invalidate();
}

void CompareTab::refresh() {
    if (!baseline_)
        return table_->showMessage(
            "Open an earlier run as the baseline to see what changed in step time, GPU time, "
            "kernels and collectives.");
    table_->showMessage("Comparing…");
    background().run(
        [before = baseline_, after = workspace().scene().study](const CancelToken& token) {
            return compareRuns(*before, *after, token);
        },
        [this](Comparison comparison) {
            changes_ = comparison.changes;
            const std::string basis = comparison.dependsOnLength
                                          ? std::string(kLengthCaution)
                                          : "GPU times are " + basisOf(comparison) + ".";
            table_->setCaption(qs(basis) + " Counts are over all GPUs. Before: " + baselineName_);
            table_->setTable(changesTable(std::move(comparison.changes)),
                             "The two runs record nothing that can be compared.");
        });
}

/// Goes to a typical instance in the open run.
void CompareTab::goTo(std::size_t row) {
    const Change& change = changes_[row];
    if (change.example != kNone)
        return workspace().selectCollective(change.example, Workspace::Reveal::Zoom);
    if (change.subject.section != Section::Kernel) return;
    background().run(
        [shared = workspace().scene().study, name = change.subject.name](const CancelToken& token) {
            return histogramOf(*shared, Scope::kernels(), name, token);
        },
        [this](const Histogram& histogram) {
            if (!histogram.instances.empty())
                workspace().select(histogram.instances[histogram.instances.size() / 2].slice,
                                   Workspace::Reveal::Scroll);
        });
}

}  // namespace ranklane
