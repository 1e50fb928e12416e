#include "widgets/panels/panel.h"

#include <QBoxLayout>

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

void Panel::fillWith(QWidget* content) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(content);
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
