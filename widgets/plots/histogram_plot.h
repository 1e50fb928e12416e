#pragma once

#include "widgets/plots/plot.h"

namespace ranklane {

/// The durations of one name. A click on a bar goes to its longest slice, and the next to the next.
class HistogramPlot : public Plot {
public:
    explicit HistogramPlot(Workspace& workspace) : Plot(workspace, "Histogram of durations") {}
    void setHistogram(Histogram histogram);
    QSize minimumSizeHint() const override { return {220, 100}; }

private:
    void clear() override { setHistogram({}); }
    std::size_t partCount() const override {
        return std::max<std::size_t>(histogram_.binStarts.size(), 1) - 1;
    }
    std::optional<std::size_t> partAt(QPoint point) const override;
    QRectF rectOf(std::size_t part) const override;
    std::string describe(std::size_t part) const override;
    void activate(std::size_t part) override;
    void draw(QPainter& painter) override;
    std::span<const Instance> bin(std::size_t part) const;

    Histogram histogram_;
    std::size_t lastBin_ = 0;
    std::size_t clicks_ = 0;
};

}  // namespace ranklane
