#pragma once

#include <QWidget>

#include <functional>
#include <optional>
#include <string>

#include "widgets/workspace.h"

namespace ranklane {

/// A small chart whose parts have tooltips and can be clicked, or reached by arrow keys and Space.
class Plot : public QWidget {
public:
    Plot(Workspace& workspace, const QString& name);

protected:
    Workspace& workspace() const { return workspace_; }

    /// Drops all parts. Called when the study that they point into goes.
    virtual void clear() = 0;
    /// The parts are numbered from 0.
    virtual std::size_t partCount() const = 0;
    virtual std::optional<std::size_t> partAt(QPoint point) const = 0;
    virtual QRectF rectOf(std::size_t part) const = 0;
    virtual std::string describe(std::size_t part) const = 0;
    virtual void activate(std::size_t part) = 0;
    virtual void draw(QPainter& painter) = 0;

    /// Plain text in one line, shortened to fit.
    static void write(QPainter& painter, const QRectF& box, std::string_view text,
                      Qt::Alignment side, const QColor& colour);
    /// For a plot with nothing to draw.
    void explain(QPainter& painter, const QString& why) const;

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void step(int by);

    Workspace& workspace_;
    std::optional<std::size_t> current_;
};

}  // namespace ranklane
