#include "widgets/plots/plot.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "widgets/text.h"
#include "widgets/theme.h"

namespace ranklane {

Plot::Plot(const QString& name) {
    setAccessibleName(name);
    setMouseTracking(true);
    setFocusPolicy(Qt::TabFocus);
}

void Plot::write(QPainter& painter, const QRectF& box, std::string_view text, Qt::Alignment side,
                 const QColor& colour) {
    painter.setPen(colour);
    painter.drawText(
        box, static_cast<int>(side | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
        painter.fontMetrics().elidedText(qs(text), Qt::ElideRight, static_cast<int>(box.width())));
}

void Plot::explain(QPainter& painter, const QString& why) const {
    painter.setFont(font());
    painter.setPen(Theme::current().faint);
    painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, why);
}

bool Plot::key(int code) {
    if (partCount() == 0) return false;
    std::size_t part = std::min(current_.value_or(0), partCount() - 1);
    if (code == Qt::Key_Left || code == Qt::Key_Up)
        part -= part > 0 ? 1 : 0;
    else if (code == Qt::Key_Right || code == Qt::Key_Down)
        part += current_ && part + 1 < partCount() ? 1 : 0;
    else if (code == Qt::Key_Space || code == Qt::Key_Return)
        activate(part);
    else
        return false;
    current_ = part;
    if (part < partCount()) {
        setAccessibleDescription(qs(describe(part)));
        QToolTip::showText(mapToGlobal(rectOf(part).bottomRight().toPoint()),
                           plainTooltip(qs(describe(part))), this);
    }
    update();
    return true;
}

bool Plot::event(QEvent* event) {
    switch (event->type()) {
        case QEvent::MouseMove:
        case QEvent::Leave:
            current_ = event->type() == QEvent::Leave
                           ? std::nullopt
                           : partAt(static_cast<QMouseEvent*>(event)->pos());
            setCursor(current_ ? Qt::PointingHandCursor : Qt::ArrowCursor);
            update();
            break;
        case QEvent::MouseButtonRelease:
            if (const auto part = partAt(static_cast<QMouseEvent*>(event)->pos())) activate(*part);
            return true;
        case QEvent::ToolTip: {
            const auto& help = *static_cast<QHelpEvent*>(event);
            const auto part = partAt(help.pos());
            QToolTip::showText(help.globalPos(), part ? plainTooltip(qs(describe(*part))) : "",
                               this);
            return true;
        }
        case QEvent::KeyPress:
            if (key(static_cast<QKeyEvent*>(event)->key())) return true;
            break;
        default: break;
    }
    return QWidget::event(event);
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), Theme::current().canvas);
    painter.setFont(pixelFont(11));
    draw(painter);
    if (!current_ || *current_ >= partCount()) return;
    painter.setPen(Theme::current().text);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(rectOf(*current_).adjusted(0, 0, -1, -1));
}

}  // namespace ranklane
