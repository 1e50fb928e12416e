#include <fmt/format.h>

#include <QComboBox>
#include <QScrollArea>

#include "core/report/tables.h"
#include "core/report/wording.h"
#include "widgets/panels/panel.h"
#include "widgets/plots/time_split_bars.h"
#include "widgets/tabs/side_by_side.h"
#include "widgets/tabs/table_view.h"
#include "widgets/tabs/tabs.h"

namespace ranklane {
namespace {

class GpuTimeTab : public Panel {
public:
    explicit GpuTimeTab(Workspace& workspace)
        : Panel(workspace, {&Workspace::areaChanged}),
          grain_(new QComboBox),
          table_(new TableView(workspace, "GPU time")),
          bars_(new TimeSplitBars(workspace)) {
        grain_->setAccessibleName("One row for each");
        grain_->addItems({"Per rank", "Per rank and step"});
        table_->addControl(grain_);
        auto* scroller = new QScrollArea;
        scroller->setWidget(bars_);
        scroller->setAccessibleName("GPU time bars");
        scroller->setWidgetResizable(true);
        scroller->setFrameShape(QFrame::NoFrame);
        fillWith(new SideBySide({{table_, "Table", 5}, {scroller, "Bars", 3}}));
        connect(grain_, &QComboBox::activated, this, [this] { invalidate(); });
        connect(table_, &TableView::rowChosen, bars_, &TimeSplitBars::activate);
    }

private:
    void refresh() override {
        const auto& area = workspace().scene().area;
        table_->setCaption(area ? "All ranks, selected time" : "Whole job");
        table_->showMessage("Adding up…");
        bars_->setBars({});
        background().run(
            [shared = workspace().scene().study, range = area ? area->range : TimeRange::all(),
             table = table_](const CancelToken& token) {
                return measureGpuTime(*shared, range, watchIn(table, token));
            },
            [this](const std::vector<GpuTime>& gpus) { present(gpus); });
    }

    void present(const std::vector<GpuTime>& gpus) {
        const bool byStep = grain_->currentIndex() == 1 && !gpus.empty();
        std::vector<TimeSplitBars::Bar> bars;
        for (const GpuTime& gpu : gpus) {
            const std::string rank = nameWorker(study().job(), gpu.worker);
            if (!byStep)
                bars.push_back({gpu.device ? fmt::format("{} · GPU {}", rank, *gpu.device) : rank,
                                gpu.slot, gpu.range, gpu.whole});
            for (const GpuTime::OfStep& step :
                 byStep ? gpu.steps : std::vector<GpuTime::OfStep>()) {
                bars.push_back({fmt::format("{} · step {}", rank, step.number), gpu.slot,
                                step.range, step.split});
            }
        }
        bars_->setBars(std::move(bars));
        const StudyPointer& shared = workspace().scene().study;
        if (byStep)
            table_->setTable(
                gpuStepsTable(shared, gpus),
                "No steps are recorded. The profiler marks them when its step() is called.");
        else
            table_->setTable(gpuTimeTable(shared, gpus), "No GPU work is recorded here.");
    }

    QComboBox* grain_;
    TableView* table_;
    TimeSplitBars* bars_;
};

}  // namespace

QWidget* makeGpuTimeTab(Workspace& workspace) {
    return new GpuTimeTab(workspace);
}

}  // namespace ranklane
