#include "core/report/tables.h"
#include "core/text/units.h"
#include "widgets/panels/panel.h"
#include "widgets/plots/bandwidth_plot.h"
#include "widgets/tabs/side_by_side.h"
#include "widgets/tabs/table_view.h"
#include "widgets/tabs/tabs.h"
#include "widgets/text.h"

namespace ranklane {
namespace {

class CollectivesTab : public Panel {
public:
    explicit CollectivesTab(Workspace& workspace)
        : Panel(workspace),
          table_(new TableView(workspace, "Collectives")),
          plot_(new BandwidthPlot(workspace)) {
        constexpr int kRoomForAllColumnsAndPlot = 1220;
        fillWith(parts_ = new SideBySide({{table_, "Table", 4}, {plot_, "Plot", 1}},
                                         kRoomForAllColumnsAndPlot));
        connect(table_, &TableView::rowChosen, this, [this](std::size_t row) {
            this->workspace().selectCollective(study().listed[row], Workspace::Reveal::Zoom);
        });
        connect(&workspace, &Workspace::selectionChanged, this, &CollectivesTab::followSelection);
    }

private:
    void refresh() override {
        table_->setTable(collectivesTable(workspace().scene().study),
                         study().loading ? "Collectives are matched when all files have been read."
                                         : "These files record no collectives.");
        table_->setCaption(
            study().listed.empty() ? "" : qs(countOf(std::ssize(study().listed), "collective")));
        plot_->setCurves({});
        background().run([shared = workspace().scene().study](
                             const CancelToken&) { return bandwidthBySize(*shared); },
                         [this](std::vector<BandwidthCurve> curves) {
                             parts_->offer(plot_, !curves.empty());
                             plot_->setCurves(std::move(curves));
                         });
        followSelection();
    }

    void followSelection() {
        const auto found = std::ranges::find(study().listed, workspace().selection().collective);
        table_->highlight(found == study().listed.end() ? std::nullopt
                                                        : std::optional(static_cast<std::size_t>(
                                                              found - study().listed.begin())));
    }

    SideBySide* parts_ = nullptr;
    TableView* table_;
    BandwidthPlot* plot_;
};

}  // namespace

QWidget* makeCollectivesTab(Workspace& workspace) {
    return new CollectivesTab(workspace);
}

}  // namespace ranklane
