#include "widgets/timeline/absence_mark.h"

#include <QPainter>

#include "core/report/finding_text.h"
#include "widgets/text.h"

namespace ranklane {

void markAbsence(QPainter& painter, const Frame& frame, const PlacedBand& placed, CollectiveId id) {
    const Study& study = frame.study();
    const auto number = frame.job().ranks()[placed.band->slot].number;
    if (placed.band->type != Band::Type::Rank || !number ||
        std::ranges::binary_search(study.members(id), placed.band->slot, {}, &Member::slot))
        return;
    const auto blames = [&](const Finding& finding) {
        return finding.blamesAbsence() && finding.collective == id &&
               std::ranges::binary_search(finding.ranks, *number);
    };
    const auto finding = std::ranges::find_if(study.diagnosis.findings, blames);
    if (finding == study.diagnosis.findings.end()) return;
    const QRectF box =
        frame.barRect(placed, std::max(0, rowCount(*placed.band) - 1),
                      {study.figures[id].firstArrival, study.openEnd(finding->attempt)});
    painter.fillRect(box, frame.theme.alarmFill);
    painter.setPen(QPen(frame.theme.alarm, 1, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(box.adjusted(0, 0, -1, -1));
    painter.setFont(pixelFont(11));
    painter.drawText(
        box.intersected(QRectF(frame.headerWidth, box.top(), frame.plotWidth(), box.height()))
            .adjusted(5, 0, 0, 0),
        Qt::AlignVCenter, qs(badgeOf(finding->kind)));
}

}  // namespace ranklane
