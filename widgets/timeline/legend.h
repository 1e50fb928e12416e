#pragma once

#include <QWidget>

#include "widgets/theme.h"
#include "widgets/workspace.h"

namespace ranklane {

/// The key to the colours. Returns its width; with no painter it only measures.
int paintLegend(QPainter* painter, const QRect& box, const Theme& theme, const Study& study);

class Legend : public QWidget {
public:
    explicit Legend(Workspace& workspace);
    QSize sizeHint() const override;

private:
    void paintEvent(QPaintEvent* event) override;

    Workspace& workspace_;
};

}  // namespace ranklane
