#pragma once

#include <QWidget>

#include <vector>

class QButtonGroup;

namespace ranklane {

/// A table and its plots. Where they would not fit side by side, buttons choose one to show.
class SideBySide : public QWidget {
public:
    struct Part {
        QWidget* widget = nullptr;
        const char* name = "";
        int share = 1;  ///< Of the width.
        bool offered = true;
    };

    explicit SideBySide(std::vector<Part> parts, int leastWidthForAll = 880);

    /// A part with nothing to show takes no room.
    void offer(const QWidget* widget, bool offered);

private:
    void arrange();
    void resizeEvent(QResizeEvent* event) override;

    std::vector<Part> parts_;
    int leastWidthForAll_;
    QButtonGroup* buttons_;
    QWidget* chooser_;
};

}  // namespace ranklane
