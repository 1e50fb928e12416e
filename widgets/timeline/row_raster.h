#pragma once

#include <QImage>

#include <span>
#include <string_view>
#include <vector>

class QPainter;

namespace ranklane {

/// One row of the timeline as one colour per device pixel. Bars are written into it, however many,
/// and it is drawn as a single stretched scanline: painting costs by the pixel, not by the slice.
class RowRaster {
public:
    struct Bar {
        QRgb colour = 0;
        std::string_view label;
        bool unfinished = false;
    };
    /// The columns of a bar that nothing covers.
    struct Stretch {
        int first = 0;
        int last = 0;  ///< One past.
        const Bar* bar = nullptr;
    };

    void reset(int width);
    /// For what is narrower than a few pixels: the more of a column is busy, the stronger its
    /// colour.
    void shade(double from, double to, QRgb colour, double density);
    /// Covers whatever was there, except an unfinished bar that began earlier: where a rank got
    /// stuck says more than what it queued behind that.
    void fill(double from, double to, const Bar& bar);
    /// Makes everything so far pale, for what comes after to stand out.
    void fade();

    void paint(QPainter& painter, const QRectF& target, bool asVectors);
    /// Those at least `least` columns wide. Valid until the next change.
    std::span<const Stretch> stretches(int least);

private:
    struct Column {
        float busy = 0;
        float weight = 0;  ///< Of the piece that gave the colour.
        QRgb colour = 0;
        std::int32_t bar = -1;
    };

    std::vector<Column> columns_;
    std::vector<Bar> bars_;
    std::vector<Stretch> stretches_;
    QImage scanline_;
    double firstUnfinished_ = 0;
    bool touched_ = true;
};

}  // namespace ranklane
