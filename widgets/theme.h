#pragma once

#include <QColor>
#include <QFont>

#include "core/model/slice.h"

namespace ranklane {

/// Blue, orange and green differ in lightness too, so they stay apart for the colour-blind.
struct Theme {
    bool dark = false;
    QColor canvas, chrome, line, grid, text, faint, accent, selected, alarm, alarmFill;
    QColor compute, transfer, waiting, copy, idle, hostWork, starved;

    static const Theme& light();
    static const Theme& darkened();
    /// The one that `apply` last gave to the application.
    static const Theme& current();
    void apply() const;

    QRgb sliceColour(const Label& label, bool byName) const;
    /// For the n-th curve of a plot.
    QColor seriesColour(std::size_t index) const;
};

/// Black or white, whichever can be read on `background`.
QColor inkOn(QRgb background);
/// The application's font at a size that fits the timeline's rows.
QFont pixelFont(int pixels, bool bold = false);

}  // namespace ranklane
