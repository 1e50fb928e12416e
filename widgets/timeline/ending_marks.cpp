#include "widgets/timeline/ending_marks.h"

#include <QPainter>

#include "core/report/wording.h"

namespace ranklane {
namespace {

Nanos alignedTimeOf(const Study& study, EventRef ref) {
    return study.job().event(ref).time + study.shift(study.job().partOf(ref));
}

void markEnding(QPainter& painter, const Frame& frame, const PlacedBand& placed,
                const Ending& ending, LabelCache& labels) {
    constexpr double kPadding = 6;
    const Nanos time = alignedTimeOf(frame.study(), ending.event);
    if (frame.job().event(ending.event).isWait() || !frame.scene.range.contains(time)) return;
    const std::string text = describeEvent(frame.job(), ending.event);
    const QColor ink = ending.isCause ? frame.theme.alarm : frame.theme.faint;
    const double x = std::min(std::round(frame.xOf(time)), frame.size.width() - 3.0);
    const double wanted = labels.widthOf(text) + 2 * kPadding;
    const double toTheRight = frame.size.width() - x - 3;
    const double toTheLeft = (x - frame.headerWidth) * 0.8;
    const bool goesRight = toTheRight >= std::min(wanted, toTheLeft);
    const double width = std::min(wanted, goesRight ? toTheRight : toTheLeft);
    const QRectF box(goesRight ? x + 3 : x - width, placed.rowTop(0), width, kRowHeight - 1);
    painter.fillRect(box, ending.isCause ? frame.theme.alarmFill : frame.theme.canvas);
    painter.fillRect(QRectF(x, box.top(), 3, box.height()), ink);
    painter.setPen(ink);
    labels.draw(painter, box.adjusted(kPadding, 0, 0, 0), text, frame.asVectors);
}

}  // namespace

void markEndings(QPainter& painter, const Frame& frame, const PlacedBand& placed,
                 LabelCache& labels) {
    const std::vector<Ending>& endings = frame.study().endings;
    if (placed.band->type != Band::Type::Rank || endings.empty()) return;
    for (const WorkerId worker : frame.job().ranks()[placed.band->slot].workers) {
        for (const Ending& ending : std::ranges::equal_range(endings, worker, {}, &Ending::worker))
            markEnding(painter, frame, placed, ending, labels);
    }
}

std::optional<Nanos> timeOfFirstError(const Study& study) {
    const Diagnosis& diagnosis = study.diagnosis;
    if (diagnosis.verdict != Verdict::Crash || diagnosis.findings.front().lines.empty())
        return std::nullopt;
    return alignedTimeOf(study, diagnosis.findings.front().lines.front());
}

}  // namespace ranklane
