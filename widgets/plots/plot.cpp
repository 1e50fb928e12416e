#include "widgets/plots/plot.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "widgets/local_keys.h"
#include "widgets/text.h"
#include "widgets/theme.h"

namespace ranklane {

Plot::Plot(Workspace& workspace, const QString& name) : workspace_(workspace) {
    connect(&workspace, &Workspace::studyLeaving, this, &Plot::clear);
    setAccessibleName(name);
    setMouseTracking(true);
    setFocusPolicy(Qt::TabFocus);
    constexpr const char* kWhere = "In a plot";
    addLocalKey(*this, kWhere, "Previous point", {Qt::Key_Left, Qt::Key_Up}, [this] { step(-1); });
    addLocalKey(*this, kWhere, "Next point", {Qt::Key_Right, Qt::Key_Down}, [this] { step(1); });
    addLocalKey(*this, kWhere, "Go to it", {Qt::Key_Space, Qt::Key_Return}, [this] {
        step(0);
        if (current_) activate(*current_);
    });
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

void Plot::step(int by) {
    if (partCount() == 0) return current_.reset();
    const auto wanted = current_ ? static_cast<std::ptrdiff_t>(*current_) + by : 0;
    const auto part =
        std::min(static_cast<std::size_t>(std::max<std::ptrdiff_t>(wanted, 0)), partCount() - 1);
    current_ = part;
    setAccessibleDescription(qs(describe(part)));
    QToolTip::showText(mapToGlobal(rectOf(part).bottomRight().toPoint()),
                       plainTooltip(qs(describe(part))), this);
    update();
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

        default: break;
    }
    return QWidget::event(event);
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), Theme::current().canvas);
    painter.setFont(pixelFont(11));
    draw(painter);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(Theme::current().accent);
    if (hasFocus()) painter.drawRect(rect().adjusted(0, 0, -1, -1));
    if (!current_ || *current_ >= partCount()) return;
    painter.setPen(Theme::current().text);
    painter.drawRect(rectOf(*current_).adjusted(0, 0, -1, -1));
}

}  // namespace ranklane
