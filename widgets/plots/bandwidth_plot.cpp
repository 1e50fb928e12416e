#include "widgets/plots/bandwidth_plot.h"

#include <fmt/format.h>

#include <QPainter>

#include "core/report/labels.h"
#include "core/text/units.h"
#include "widgets/theme.h"

namespace ranklane {
namespace {

constexpr int kLegendRow = 13;

/// Shapes tell the curves apart where colours do not.
void drawMarker(QPainter& painter, QPointF at, std::size_t curve) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(Theme::current().seriesColour(curve));
    if (curve % 3 == 0)
        painter.drawEllipse(at, 3.2, 3.2);
    else if (curve % 3 == 1)
        painter.drawRect(QRectF(at - QPointF(3, 3), QSizeF(6, 6)));
    else
        painter.drawPolygon(
            QPolygonF({at + QPointF(0, -4), at + QPointF(4, 3), at + QPointF(-4, 3)}));
}

}  // namespace

void BandwidthPlot::setCurves(std::vector<BandwidthCurve> curves) {
    curves_ = std::move(curves);
    points_.clear();
    lowestPower_ = 62;
    highestPower_ = 0;
    fastest_ = 1e-12;
    for (const BandwidthCurve& curve : curves_) {
        for (const BandwidthCurve::Point& point : curve.points) {
            points_.emplace_back(&curve, &point);
            const double power = std::log2(static_cast<double>(point.bytes));
            lowestPower_ = std::min(lowestPower_, static_cast<int>(power));
            highestPower_ = std::min(62, std::max(highestPower_, static_cast<int>(power) + 1));
            fastest_ = std::max(fastest_, point.bandwidth);
        }
    }
    update();
}

/// The legend lies above the curves and takes at most a quarter. Tooltips name the other curves.
int BandwidthPlot::legendRows() const {
    return std::min(static_cast<int>(curves_.size()), height() / 4 / kLegendRow);
}

QRectF BandwidthPlot::area() const {
    return QRectF(rect()).adjusted(72, 28 + legendRows() * kLegendRow, -22, -22);
}

QPointF BandwidthPlot::place(double log2Bytes, double bandwidth) const {
    const QRectF box = area();
    return {box.left() + (log2Bytes - lowestPower_) / std::max(1, highestPower_ - lowestPower_) *
                             box.width(),
            box.bottom() - bandwidth / fastest_ * box.height()};
}

QPointF BandwidthPlot::place(const BandwidthCurve::Point& point) const {
    return place(std::log2(static_cast<double>(point.bytes)), point.bandwidth);
}

QRectF BandwidthPlot::rectOf(std::size_t part) const {
    return {place(*points_[part].second) - QPointF(6, 6), QSizeF(13, 13)};
}

std::optional<std::size_t> BandwidthPlot::partAt(QPoint point) const {
    const auto distance = [&](const auto& each) {
        return (place(*each.second) - point).manhattanLength();
    };
    const auto nearest = std::ranges::min_element(points_, {}, distance);
    if (nearest == points_.end() || distance(*nearest) > 12) return std::nullopt;
    return static_cast<std::size_t>(nearest - points_.begin());
}

std::string BandwidthPlot::describe(std::size_t part) const {
    const auto& [curve, point] = points_[part];
    return fmt::format("{}\n{}: {}, the median of {}", titleOf(*curve), formatBytes(point->bytes),
                       formatBandwidth(point->bandwidth), point->count);
}

void BandwidthPlot::activate(std::size_t part) {
    workspace().selectCollective(points_[part].second->median, Workspace::Reveal::Zoom);
}

void BandwidthPlot::draw(QPainter& painter) {
    if (points_.empty())
        return explain(painter,
                       "No bandwidth to plot: that needs a size, a dtype and a measured duration.");
    const Theme& theme = Theme::current();
    const QRectF box = area();
    const auto unnamed = std::ssize(curves_) - legendRows();
    write(
        painter, QRectF(8, 2, width() - 16, 16),
        "Median bus bandwidth" + (unnamed > 0 ? "; " + countOf(std::ssize(curves_), "curve") : ""),
        Qt::AlignLeft, theme.text);
    for (const double share : {0.0, 0.5, 1.0}) {
        const double y = box.bottom() - share * box.height();
        painter.fillRect(QRectF(box.left(), y, box.width(), 1),
                         share == 0 ? theme.line : theme.grid);
        write(painter, QRectF(0, y - 8, box.left() - 6, 16),
              share == 0 ? "0" : formatBandwidth(share * fastest_), Qt::AlignRight, theme.faint);
    }
    const int stride =
        1 + static_cast<int>((highestPower_ - lowestPower_) * 58 / std::max(1.0, box.width()));
    for (int power = lowestPower_; power <= highestPower_; power += stride) {
        write(painter, QRectF(place(power, 0).x() - 30, box.bottom() + 3, 60, 16),
              formatBytes(std::int64_t{1} << power), Qt::AlignHCenter, theme.faint);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < curves_.size(); ++i) {
        QPolygonF line;
        for (const BandwidthCurve::Point& point : curves_[i].points) line << place(point);
        painter.setPen(QPen(theme.seriesColour(i), 1));
        painter.drawPolyline(line);
        for (const QPointF at : line) drawMarker(painter, at, i);
        if (static_cast<int>(i) >= legendRows()) continue;
        const double y = 25 + kLegendRow * static_cast<double>(i);
        drawMarker(painter, {12, y}, i);
        write(painter, QRectF(20, y - 7, width() - 24, 14), titleOf(curves_[i]), Qt::AlignLeft,
              theme.faint);
    }
}

}  // namespace ranklane
