#pragma once

#include <QImage>

#include <span>
#include <string_view>
#include <vector>

class QPainter;

namespace ranklane {

/// One row of the timeline as one colour per device pixel. Bars are written into it, however many,
/// and it is drawn as a single repeated scanline: painting costs by the pixel, not by the slice.
class RowRaster {
public:
    struct Bar {
        QRgb colour = 0;
        std::string_view label;
        bool unfinished = false;
        bool faded = false;
        bool cutOff = false;  ///< Unfinished only because its file ends.
    };
    /// The columns of a bar that nothing covers.
    struct Stretch {
        int first = 0;
        int last = 0;  ///< One past.
        const Bar* bar = nullptr;
    };

    void reset(int width);
    /// For what is only a few pixels wide: the busier a column, the stronger its colour.
    void shade(double from, double to, QRgb colour, double density) {
        // Inline for the usual case, which is most of the work in a dense frame: within one column.
        const auto x = static_cast<std::size_t>(std::clamp(from, 0.0, 1e9));
        if (from >= 0 && x < columns_.size() && to < static_cast<double>(x + 1))
            add(columns_[x], static_cast<float>(density * (to - from)), colour);
        else
            shadeAcross(from, to, colour, density);
    }
    /// Covers whatever was there, except an unfinished bar that began earlier: where a rank got
    /// stuck says more than what it queued behind that.
    void fill(double from, double to, const Bar& bar);
    /// Makes everything so far pale, for what comes after to stand out.
    void fade();

    /// Into the painter's QImage, within `clip`. What is there must not vary downwards.
    void paintPixels(QPainter& painter, const QRectF& target, const QRect& clip);
    void paintVectors(QPainter& painter, const QRectF& target) const;
    /// Those at least `least` columns wide. Valid until the next change.
    std::span<const Stretch> stretches(int least);

private:
    struct Column {
        float busy = 0;
        float weight = 0;  ///< Of the piece that gave the colour.
        QRgb colour = 0;
        std::int32_t bar = -1;
    };

    static constexpr float kFadedWeight = -1;

    void add(Column& column, float share, QRgb colour) {
        touched_ = true;
        share += 1e-6F;
        column.busy += column.weight == kFadedWeight ? 1 : share;
        if (share > column.weight) column = {column.busy, share, colour, -1};
    }
    void shadeAcross(double from, double to, QRgb colour, double density);
    /// From 0 to 256. Any work at all shows at nearly half strength, so that nothing vanishes.
    static unsigned alphaOf(const Column& column) {
        const int strength =
            column.busy == 0 ? 0
                             : 115 + static_cast<int>(141 * std::min(column.busy, 1.0F) + 0.01F);
        return static_cast<unsigned>(column.weight == kFadedWeight ? strength / 4 : strength);
    }

    std::vector<Column> columns_;
    std::vector<Bar> bars_;
    std::vector<Stretch> stretches_;

    double firstUnfinished_ = 0;
    bool touched_ = true;
};

}  // namespace ranklane
