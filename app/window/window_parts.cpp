#include "app/window/window_parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "widgets/timeline/timeline_painter.h"

namespace ranklane {

Banner::Banner() : text_(new QLabel) {
    text_->setObjectName("bannerText");
    text_->setTextFormat(Qt::PlainText);
    text_->setWordWrap(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* dismiss = new QPushButton("Dismiss");
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->addWidget(text_, 1);
    row->addWidget(dismiss);
    hide();
}

void Banner::say(const QString& message) {
    text_->setText(message);
    show();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(rect(), Theme::current().alarmFill);
}

Legend::Legend(Workspace& workspace) : workspace_(workspace) {
    setAccessibleName("Legend");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    connect(&workspace, &Workspace::studyChanged, this, qOverload<>(&QWidget::update));
}

QSize Legend::sizeHint() const {
    return {100, 20};
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    if (workspace_.scene().colourByName) return;
    QPainter painter(this);
    const int needed = paintLegend(nullptr, rect(), Theme::current(), workspace_.study());
    paintLegend(&painter, rect().adjusted(std::max(4, (width() - needed) / 2), 0, 0, 0),
                Theme::current(), workspace_.study());
}

QWidget* makeWelcome(const QList<QAction*>& actions) {
    auto* page = new QWidget;
    page->setBackgroundRole(QPalette::Base);
    page->setAutoFillBackground(true);
    auto* title = new QLabel("Drop a job's folder here");
    title->setStyleSheet("font-size: 24px; font-weight: bold");
    auto* kinds = new QLabel(
        "PyTorch profiler traces, Flight Recorder dumps, Horovod timelines, Nsight exports and "
        "step logs.\n"
        "Files, folders and archives open as they are: compressed, mixed or half-written.");
    kinds->setObjectName("hint");
    kinds->setAlignment(Qt::AlignCenter);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (QAction* action : actions) {
        auto* button = new QPushButton(action->text().remove(u'&'));
        QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
        buttons->addWidget(button);
    }
    buttons->addStretch();
    auto* column = new QVBoxLayout(page);
    column->setSpacing(16);
    column->addStretch(2);
    column->addWidget(title, 0, Qt::AlignHCenter);
    column->addWidget(kinds);
    column->addLayout(buttons);
    column->addStretch(3);
    return page;
}

}  // namespace ranklane
