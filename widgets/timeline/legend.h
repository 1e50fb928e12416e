#pragma once

#include <QWidget>

#include "widgets/theme.h"
#include "widgets/workspace.h"

namespace ranklane {

/// The key to the colours that a study uses, as far as it fits. Returns the width of the whole.
int paintLegend(QPainter& painter, const QRect& box, const Theme& theme, const Scene& scene);

/// The same on the toolbar. Its tooltip has what does not fit.
class Legend : public QWidget {
public:
    explicit Legend(Workspace& workspace);
    QSize sizeHint() const override { return {100, 20}; }

private:
    void followStudy();
    void paintEvent(QPaintEvent* event) override;

    Workspace& workspace_;
};

}  // namespace ranklane
