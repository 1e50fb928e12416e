#include "app/window/banner.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "widgets/theme.h"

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

}  // namespace ranklane
