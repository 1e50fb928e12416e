#include "widgets/timeline/row_raster.h"

#include <QPainter>

namespace ranklane {
namespace {

/// A column with any work in it is at least this strong, so that nothing vanishes.
constexpr float kFaintest = 0.45F;
constexpr float kFadedWeight = -1;

}  // namespace

void RowRaster::reset(int width) {
    if (touched_ || std::ssize(columns_) != width)
        columns_.assign(static_cast<std::size_t>(width), {});
    if (scanline_.width() != width)
        scanline_ = QImage(width, 1, QImage::Format_ARGB32_Premultiplied);
    bars_.clear();
    firstUnfinished_ = INFINITY;
    touched_ = false;
}

void RowRaster::shade(double from, double to, QRgb colour, double density) {
    const auto width = static_cast<double>(columns_.size());
    if (to < 0 || from >= width) return;
    touched_ = true;
    from = std::max(from, 0.0);
    const auto last = static_cast<int>(std::min(to, width - 1));
    for (auto x = static_cast<int>(from); x <= last; ++x) {
        const auto share =
            static_cast<float>(density * (std::min(to, x + 1.0) - std::max<double>(from, x))) +
            1e-6F;
        Column& column = columns_[static_cast<std::size_t>(x)];
        if (column.weight == kFadedWeight) column = {.busy = 1};
        column.busy += share;
        if (share > column.weight) column = {column.busy, share, colour, -1};
    }
}

void RowRaster::fill(double from, double to, const Bar& bar) {
    const auto width = static_cast<double>(columns_.size());
    const auto first = static_cast<std::ptrdiff_t>(std::clamp(from + 0.5, 0.0, width));
    const auto last = static_cast<std::ptrdiff_t>(std::clamp(to + 0.5, 0.0, width));
    if (first >= last || (bar.unfinished && from > firstUnfinished_)) return;
    if (bar.unfinished) firstUnfinished_ = from;
    touched_ = true;
    std::fill(columns_.begin() + first, columns_.begin() + last,
              Column{1, 1, bar.colour, static_cast<std::int32_t>(bars_.size())});
    // A pale last column keeps neighbours of one colour apart.
    if (last - first > 3 && to < width)
        columns_[static_cast<std::size_t>(last - 1)] = {1e-6F, 0, bar.colour, -1};
    bars_.push_back(bar);
}

void RowRaster::fade() {
    firstUnfinished_ = INFINITY;
    for (Column& column : columns_) {
        if (column.busy > 0) column = {column.busy, kFadedWeight, column.colour, -1};
    }
}

void RowRaster::paint(QPainter& painter, const QRectF& target, bool asVectors) {
    if (!touched_) return;
    const auto colourAt = [&](std::size_t x) -> QRgb {
        const Column& column = columns_[x];
        if (column.busy == 0) return 0;
        const float strength = (kFaintest + (1 - kFaintest) * std::min(column.busy, 1.0F)) *
                               (column.weight == kFadedWeight ? 0.22F : 1);
        // Vectors merge equal neighbours, so they get fewer strengths.
        const auto alpha = static_cast<QRgb>(strength * 255) | (asVectors ? 0x1FU : 0U);
        return (column.colour & 0xFFFFFFU) | alpha << 24;
    };
    if (!asVectors) {
        auto* pixels = reinterpret_cast<QRgb*>(scanline_.bits());
        for (std::size_t x = 0; x < columns_.size(); ++x) pixels[x] = qPremultiply(colourAt(x));
        return painter.drawImage(target, scanline_);
    }
    const double unit = target.width() / static_cast<double>(columns_.size());
    for (std::size_t first = 0, last = 0; first < columns_.size(); first = last) {
        const QRgb colour = colourAt(first);
        while (last < columns_.size() && colourAt(last) == colour) ++last;
        const QRectF rect(target.left() + static_cast<double>(first) * unit, target.top(),
                          static_cast<double>(last - first) * unit, target.height());
        if (colour != 0) painter.fillRect(rect, QColor::fromRgba(colour));
    }
}

std::span<const RowRaster::Stretch> RowRaster::stretches(int least) {
    stretches_.clear();
    const int width = bars_.empty() ? 0 : static_cast<int>(columns_.size());
    for (int first = 0, last = 0; first < width; first = last) {
        const std::int32_t bar = columns_[static_cast<std::size_t>(first)].bar;
        while (last < width && columns_[static_cast<std::size_t>(last)].bar == bar) ++last;
        if (bar >= 0 && last - first >= least)
            stretches_.push_back({first, last, &bars_[static_cast<std::size_t>(bar)]});
    }
    return stretches_;
}

}  // namespace ranklane
