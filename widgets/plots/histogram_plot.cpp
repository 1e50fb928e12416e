#include "widgets/plots/histogram_plot.h"

#include <fmt/format.h>

#include <QPainter>

#include "core/text/units.h"
#include "widgets/theme.h"

namespace ranklane {

void HistogramPlot::setHistogram(Histogram histogram) {
    histogram_ = std::move(histogram);
    clicks_ = 0;
    update();
}

std::span<const Instance> HistogramPlot::bin(std::size_t part) const {
    return std::span(histogram_.instances)
        .subspan(histogram_.binStarts[part],
                 histogram_.binStarts[part + 1] - histogram_.binStarts[part]);
}

QRectF HistogramPlot::rectOf(std::size_t part) const {
    if (partCount() == 1) return {width() / 2.0 - 10, 24, 20, height() - 46.0};
    const double step = (width() - 24.0) / static_cast<double>(partCount());
    return {12 + step * static_cast<double>(part), 24, step, height() - 46.0};
}

std::optional<std::size_t> HistogramPlot::partAt(QPoint point) const {
    for (std::size_t part = 0; part < partCount(); ++part) {
        if (rectOf(part).contains(point) && !bin(part).empty()) return part;
    }
    return std::nullopt;
}

std::string HistogramPlot::describe(std::size_t part) const {
    const std::span<const Instance> own = bin(part);
    if (own.empty()) return "No slices";
    return fmt::format("{} from {} to {}\nClick to visit them, longest first",
                       countOf(std::ssize(own), "slice"), formatDuration(own.front().duration),
                       formatDuration(own.back().duration));
}

void HistogramPlot::activate(std::size_t part) {
    const std::span<const Instance> own = bin(part);
    if (std::exchange(lastBin_, part) != part) clicks_ = 0;
    if (!own.empty())
        workspace().select(own[own.size() - 1 - clicks_++ % own.size()].slice,
                           Workspace::Reveal::Scroll);
}

void HistogramPlot::draw(QPainter& painter) {
    if (partCount() == 0) return explain(painter, "Choose a row to see how its durations spread.");
    const Theme& theme = Theme::current();
    std::size_t tallest = 1;
    for (std::size_t part = 0; part < partCount(); ++part)
        tallest = std::max(tallest, bin(part).size());
    for (std::size_t part = 0; part < partCount(); ++part) {
        if (bin(part).empty()) continue;
        QRectF bar = rectOf(part).adjusted(0, 0, -1, 0);
        bar.setTop(bar.bottom() -
                   std::max(3.0, bar.height() * static_cast<double>(bin(part).size()) /
                                     static_cast<double>(tallest)));
        painter.fillRect(bar, theme.compute);
    }
    const QRectF axis(12, height() - 22, width() - 24, 18);
    painter.fillRect(QRectF(axis.topLeft(), QSizeF(axis.width(), 1)), theme.line);
    std::string title = countOf(std::ssize(histogram_.instances), "slice");
    if (partCount() > 1)
        title += "; the tallest bar is " + formatCount(static_cast<std::int64_t>(tallest));
    write(painter, QRectF(12, 2, width() - 24, 16), title, Qt::AlignLeft, theme.text);
    if (partCount() == 1)
        return write(painter, axis, formatDuration(histogram_.instances.front().duration),
                     Qt::AlignHCenter, theme.faint);
    write(painter, axis, formatDuration(histogram_.instances.front().duration), Qt::AlignLeft,
          theme.faint);
    write(painter, axis, histogram_.logarithmic ? "log scale" : "", Qt::AlignHCenter, theme.faint);
    write(painter, axis, formatDuration(histogram_.instances.back().duration), Qt::AlignRight,
          theme.faint);
}

}  // namespace ranklane
