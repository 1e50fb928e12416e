#include "widgets/timeline/legend.h"

#include <QPainter>

#include "core/analysis/steps.h"

namespace ranklane {

int paintLegend(QPainter* painter, const QRect& box, const Theme& theme, const Study& study) {
    KindMask kinds = 0;
    bool logged = false;
    bool stuck = false;
    for (const auto& trace : study.job().traces()) {
        stuck = stuck || (trace->isDump && trace->unfinishedCount > 0);
        for (const LaneGroup& group : trace->groups) {
            kinds |= group.kinds;
            logged = logged || (group.workKinds & maskOf(Kind::Step)) != 0;
        }
    }
    const bool waits = showsWaiting(study);
    const auto has = [&](auto... each) { return (kinds & maskOf(each...)) != 0; };
    const std::array<std::tuple<bool, const char*, QColor>, 8> entries = {
        {{has(Kind::Compute), "compute", theme.compute},
         {logged, "step", theme.compute},
         {has(Kind::Communication), waits ? "transfer" : "collective", theme.transfer},
         {waits, "waiting", theme.waiting},
         {stuck && !waits, "unfinished", theme.waiting},
         {has(Kind::Copy), "copy", theme.copy},
         {has(Kind::Operator, Kind::Annotation, Kind::Python, Kind::Runtime), "host",
          theme.hostWork},
         {has(Kind::Fault), "timeout", theme.sliceColour({.kind = Kind::Fault}, false)}}};
    const QFont font = pixelFont(12);
    int x = box.left();
    for (const auto& [present, name, colour] : entries) {
        if (!present) continue;
        const int width = QFontMetrics(font).horizontalAdvance(name);
        if (painter != nullptr && x + 15 + width <= box.right()) {
            painter->fillRect(x, box.center().y() - 5, 11, 11, colour);
            painter->setFont(font);
            painter->setPen(theme.faint);
            painter->drawText(QRect(x + 15, box.top(), width + 4, box.height()), Qt::AlignVCenter,
                              name);
        }
        x += width + 29;
    }
    return x - box.left();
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

}  // namespace ranklane
