#include "widgets/panels/panel.h"

#include <QBoxLayout>
#include <QSplitter>

namespace ranklane {

Panel::Panel(Workspace& workspace, std::initializer_list<void (Workspace::*)()> causes)
    : workspace_(workspace),
      backgrounds_{Background(workspace.reporter()), Background(workspace.reporter())} {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    connect(&workspace, &Workspace::studyChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::themeChanged, this, &Panel::invalidate);
    for (const auto cause : causes) connect(&workspace, cause, this, &Panel::invalidate);
}

void Panel::layOutSideBySide(const std::vector<std::pair<QWidget*, int>>& parts) {
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    QList<int> sizes;
    for (const auto& [widget, share] : parts) {
        splitter->addWidget(widget);
        splitter->setStretchFactor(splitter->count() - 1, share);
        sizes << share * 1000;
    }
    splitter->setSizes(sizes);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(splitter);
}

void Panel::invalidate() {
    for (Background& each : backgrounds_) each.cancel();
    stale_ = !isVisible();
    if (!stale_) refresh();
}

void Panel::showEvent(QShowEvent* /*event*/) {
    if (std::exchange(stale_, false)) refresh();
}

}  // namespace ranklane
