#include "widgets/timeline/counter_painter.h"

#include <fmt/format.h>

#include <QPainter>

#include "core/text/units.h"

namespace ranklane {
namespace {

/// The highest value in each column, which is also the one in force as the column starts.
struct ColumnPeaks {
    std::vector<double> peaks;
    double lowest = 0;
    double highest = -INFINITY;
    bool complete = true;

    void add(const Frame& frame, Band::Piece piece, DetailReader& detail) {
        const Trace& trace = frame.job().trace(piece.trace);
        const CounterSeries& series = detail.detail().counters[piece.index];
        lowest = std::min(lowest, series.lowest);
        highest = std::max(highest, series.highest);
        const Nanos shift = frame.study().shift(
            GroupRef{piece.trace, trace.processes[trace.counters[piece.index].process].group});
        const TimeScale scale(frame.scene.range.shifted(-shift), frame.study().extent.start - shift,
                              frame.plotWidth());
        // A sample's time is asked for four times in a row.
        auto columnAfter = [&, last = -kOpenEnd, column = std::size_t{0}](Nanos time) mutable {
            if (std::exchange(last, time) != time)
                column = static_cast<std::size_t>(
                    std::clamp<double>(scale.columnOf(time), -1, frame.plotWidth()) + 1);
            return column;
        };
        const auto raise = [&](TimeRange range, double value) {
            const std::size_t first = std::max<std::size_t>(1, columnAfter(range.start));
            for (std::size_t x = first, last = columnAfter(range.end); x <= last; ++x)
                peaks[x - 1] = std::max(peaks[x - 1], value);
        };
        std::optional<SampleRun> before;
        const auto take = [&](const SampleRun& run) {
            if (before) raise({before->end, run.start}, before->last);
            // A run that is wider than a column stands in for a block that is not at hand.
            const bool standsIn = static_cast<double>(run.end - run.start) > scale.nanosPerColumn();
            complete = complete && !standsIn;
            if (!standsIn) raise({run.start, run.end}, run.peak);
            before = run;
        };
        detail.forEachSample(piece.index, {scale.timeAt(0), scale.timeAt(frame.plotWidth())},
                             static_cast<Nanos>(scale.nanosPerColumn()), take);
        if (before) raise({before->end, trace.view.end}, before->last);
        peaks.back() = -INFINITY;
    }
};

}  // namespace

std::string formatCounterValue(const Counter& counter, double value) {
    if (std::abs(value) > 1e18) return fmt::format("{:.6g}", value);
    if (counter.inBytes) return formatBytes(std::llround(value));
    return value == std::floor(value) ? formatCount(std::llround(value))
                                      : fmt::format("{:.6g}", value);
}

bool paintCounter(QPainter& painter, const Frame& frame, const PlacedBand& placed,
                  LabelCache& labels) {
    const Band& band = *placed.band;
    ColumnPeaks columns{
        std::vector<double>(static_cast<std::size_t>(frame.plotWidth()) + 1, -INFINITY)};
    for (const Band::Piece piece : band.pieces) {
        DetailReader* detail = frame.detailOf(piece.trace);
        if (detail == nullptr) return false;
        columns.add(frame, piece, *detail);
    }
    const double tall = band.height - 2 * kBandPadding - 2;
    int runStart = 0;
    int runHeight = 0;
    for (int x = 0; x <= frame.plotWidth(); ++x) {
        const double peak = columns.peaks[static_cast<std::size_t>(x)];
        const double share =
            (peak / 2 - columns.lowest / 2) / (columns.highest / 2 - columns.lowest / 2);
        const int height =
            std::isinf(peak) ? 0 : 1 + (share > 0 ? static_cast<int>(tall * share) : 0);
        if (height == runHeight) continue;
        if (runHeight > 0)
            painter.fillRect(frame.headerWidth + runStart,
                             placed.top + band.height - kBandPadding - runHeight, x - runStart,
                             runHeight, frame.theme.counter);
        runStart = x;
        runHeight = height;
    }
    const auto [trace, index] = band.pieces.front();
    painter.setPen(frame.theme.text);
    labels.draw(
        painter, QRectF(frame.headerWidth + 4, placed.rowTop(0), 240, kRowHeight),
        "peak " + formatCounterValue(frame.job().trace(trace).counters[index], columns.highest),
        frame.asVectors);
    return columns.complete;
}

}  // namespace ranklane
