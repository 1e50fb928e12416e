#pragma once

#include <QWidget>

class QLabel;

namespace ranklane {

/// A message that stays until it is dismissed, and blocks nothing.
class Banner : public QWidget {
public:
    Banner();
    void say(const QString& message);

private:
    void paintEvent(QPaintEvent* event) override;

    QLabel* text_;
};

}  // namespace ranklane
