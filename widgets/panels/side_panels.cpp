#include "widgets/panels/side_panels.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollBar>

#include "widgets/panels/panel.h"
#include "widgets/plots/rank_bars.h"

namespace ranklane {
namespace {

/// Pages, and perhaps the bars of the selected collective after the first.
class PagePanel : public Panel {
public:
    using MakePage = Page (*)(Workspace&);

    PagePanel(Workspace& workspace, const QString& name, const std::vector<MakePage>& pages)
        : Panel(workspace, {&Workspace::selectionChanged, &Workspace::areaChanged}) {
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins({});
        column->setSpacing(0);
        for (const MakePage make : pages) {
            if (!texts_.empty()) column->addWidget(bars_ = new RankBars(workspace));
            texts_.emplace_back(new RichText(texts_.empty() ? name : name + " call", true), make);
            column->addWidget(texts_.back().first);
        }
    }

private:
    void refresh() override {
        for (const auto& [text, make] : texts_) text->show(make(workspace()));
        if (bars_ == nullptr) return;
        bars_->refresh();
        texts_.back().first->setVisible(workspace().selection().call.has_value());
    }

    std::vector<std::pair<RichText*, MakePage>> texts_;
    RankBars* bars_ = nullptr;
};

}  // namespace

SidePanels::SidePanels(Workspace& workspace, QWidget* parent) : QScrollArea(parent) {
    auto* content = new QWidget;
    content->setBackgroundRole(QPalette::Base);
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    column->setSpacing(0);
    const auto add = [&](const QString& name, const std::vector<PagePanel::MakePage>& pages) {
        auto* panel = new PagePanel(workspace, name, pages);
        auto* header = new QPushButton("▾ " + name);
        header->setObjectName("sectionHeader");
        header->setAccessibleName("Fold the " + name + " panel");
        header->setFocusPolicy(Qt::TabFocus);
        connect(header, &QPushButton::clicked, panel, [=] {
            panel->setVisible(panel->isHidden());
            header->setText((panel->isHidden() ? "▸ " : "▾ ") + name);
        });
        column->addWidget(header);
        column->addWidget(panel);
        return std::pair(header, panel);
    };
    add("Collective", {collectiveFiguresPage, collectiveCallPage});
    add("Selection", {selectionPage});
    connect(&workspace, &Workspace::revealDevice, this,
            [this, device = add("Device", {devicePage})] {
                if (device.second->isHidden()) device.first->click();
                verticalScrollBar()->setValue(device.first->y());
            });
    column->addStretch(1);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setMinimumWidth(260);
}

}  // namespace ranklane
