#include "widgets/timeline/row_raster.h"

#include <QPainter>

namespace ranklane {

void RowRaster::reset(int width) {
    if (touched_ || std::ssize(columns_) != width)
        columns_.assign(static_cast<std::size_t>(width), {});

    bars_.clear();
    firstUnfinished_ = INFINITY;
    touched_ = false;
}

void RowRaster::shadeAcross(double from, double to, QRgb colour, double density) {
    const auto width = static_cast<double>(columns_.size());
    if (to < 0 || from >= width) return;
    from = std::max(from, 0.0);
    const auto last = static_cast<int>(std::min(to, width - 1));
    for (auto x = static_cast<int>(from); x <= last; ++x) {
        add(columns_[static_cast<std::size_t>(x)],
            static_cast<float>(density * (std::min(to, x + 1.0) - std::max<double>(from, x))),
            colour);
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
        if (column.busy > 0) column.weight = kFadedWeight;
    }
    for (Bar& bar : bars_) bar.faded = true;
}

void RowRaster::paintPixels(QPainter& painter, const QRectF& target, const QRect& clip) {
    if (!touched_) return;
    auto& image = *static_cast<QImage*>(painter.device());
    const auto toPixels = [&](double length) {
        return static_cast<int>(std::lround(length * image.devicePixelRatio()));
    };
    const int left = toPixels(target.left());
    const int top = std::max(0, toPixels(std::max<double>(target.top(), clip.top())));
    const int bottom =
        std::min(image.height(), toPixels(std::min<double>(target.bottom(), clip.bottom() + 1)));
    const auto width = std::min<std::ptrdiff_t>(std::ssize(columns_), image.width() - left);
    if (top >= bottom || width <= 0) return;
    // Not scanLine(), which would detach the image from under its painter.
    const auto line = [&](int y) {
        return reinterpret_cast<QRgb*>(const_cast<uchar*>(image.constScanLine(y))) + left;
    };
    QRgb* const first = line(top);
    for (std::ptrdiff_t x = 0; x < width; ++x) {
        const Column& column = columns_[static_cast<std::size_t>(x)];
        const unsigned alpha = alphaOf(column);
        const auto mix = [&](QRgb mask) {
            return ((column.colour & mask) * alpha + (first[x] & mask) * (256 - alpha)) >> 8 & mask;
        };
        first[x] = 0xFF000000 | mix(0xFF00FF) | mix(0xFF00);
    }
    for (int y = top + 1; y < bottom; ++y) std::copy_n(first, width, line(y));
}

void RowRaster::paintVectors(QPainter& painter, const QRectF& target) const {
    // Few strengths, so that neighbours merge into one rectangle.
    const auto colourAt = [&](std::size_t x) -> QRgb {
        const unsigned alpha = alphaOf(columns_[x]);
        return alpha == 0 ? 0 : (columns_[x].colour & 0xFFFFFFU) | ((alpha - 1) | 0x1FU) << 24;
    };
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
