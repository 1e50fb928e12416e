#include "widgets/panels/side_panels.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollBar>

#include "widgets/panels/pages.h"
#include "widgets/panels/panel.h"
#include "widgets/plots/rank_bars.h"

namespace ranklane {
namespace {

/// Pages, and perhaps the bars of the selected collective after the first.
class PagePanel : public Panel {
public:
    using MakePage = Page (*)(Workspace&);

    PagePanel(Workspace& workspace, const QString& name, const std::vector<MakePage>& pages)
        : Panel(workspace, {&Workspace::selectionChanged, &Workspace::areaChanged,
                            &Workspace::explanationChanged}) {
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
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setMinimumWidth(220);

    const auto add = [&](const QString& name, const std::vector<PagePanel::MakePage>& pages) {
        addSection(name, new PagePanel(workspace, name, pages));
    };
    add("Collective", {collectiveFiguresPage, collectiveCallPage});
    add("Selection", {selectionPage});
    add("Peers", {peersPage});
    add("Device", {devicePage});
    column->addStretch(1);
    setFocusProxy(sections_.front().header);
}

void SidePanels::addSection(const QString& name, QWidget* panel) {
    auto* header = new QPushButton("▾ " + name);
    header->setAccessibleName("Fold the " + name + " panel");
    header->setFocusPolicy(Qt::TabFocus);
    header->installEventFilter(this);
    connect(header, &QPushButton::clicked, panel, [=] {
        panel->setVisible(panel->isHidden());
        header->setText((panel->isHidden() ? "▸ " : "▾ ") + name);
    });

    auto* signpost = new QPushButton("↓ " + name, viewport());
    signpost->setAccessibleName("Scroll to the " + name + " panel");
    signpost->setFocusPolicy(Qt::NoFocus);
    connect(signpost, &QPushButton::clicked, this,
            [this, header] { verticalScrollBar()->setValue(header->y()); });

    for (QPushButton* button : {header, signpost}) button->setObjectName("sectionHeader");
    widget()->layout()->addWidget(header);
    widget()->layout()->addWidget(panel);
    sections_.push_back({header, signpost});
}

void SidePanels::placeSignposts() {
    int bottom = viewport()->height();
    for (auto section = sections_.rbegin(); section != sections_.rend(); ++section) {
        const int height = section->header->height();
        const bool isBelow = widget()->y() + section->header->y() + height > bottom;
        section->signpost->setVisible(isBelow && section->header->y() > 0);
        if (isBelow)
            section->signpost->setGeometry(0, bottom -= height, viewport()->width(), height);
    }
}

bool SidePanels::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Move || event->type() == QEvent::Resize) placeSignposts();
    return QScrollArea::eventFilter(watched, event);
}

void SidePanels::resizeEvent(QResizeEvent* event) {
    QScrollArea::resizeEvent(event);
    placeSignposts();
}

}  // namespace ranklane
