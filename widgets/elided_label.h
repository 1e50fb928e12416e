#pragma once

#include <QLabel>
#include <QPainter>

#include "widgets/text.h"

namespace ranklane {

/// One line of plain text that takes what room there is. A tooltip has all of it.
class ElidedLabel : public QLabel {
public:
    ElidedLabel() {
        setObjectName("hint");
        setTextFormat(Qt::PlainText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }

    void say(const QString& text) {
        setText(text);
        setToolTip(plainTooltip(text));
    }

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter(this).drawText(
            contentsRect(), Qt::AlignVCenter,
            fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
    }
};

}  // namespace ranklane
