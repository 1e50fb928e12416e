#include "widgets/tabs/side_by_side.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QPushButton>
#include <QSplitter>

namespace ranklane {

SideBySide::SideBySide(std::vector<Part> parts, int leastWidthForAll)
    : parts_(std::move(parts)),
      leastWidthForAll_(leastWidthForAll),
      buttons_(new QButtonGroup(this)),
      chooser_(new QWidget) {
    auto* column = new QVBoxLayout(chooser_);
    column->setContentsMargins(6, 4, 0, 0);
    column->setSpacing(2);
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    QList<int> sizes;
    for (const Part& part : parts_) {
        auto* button = new QPushButton(part.name);
        button->setCheckable(true);
        buttons_->addButton(button, splitter->count());
        column->addWidget(button);
        splitter->addWidget(part.widget);
        splitter->setStretchFactor(splitter->count() - 1, part.share);
        sizes << part.share * 1000;
    }
    column->addStretch();
    splitter->setSizes(sizes);
    buttons_->button(0)->setChecked(true);
    connect(buttons_, &QButtonGroup::idToggled, this, &SideBySide::arrange);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(chooser_);
    row->addWidget(splitter, 1);
    // Or the parts' least widths would add up, and this could never become narrow.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    row->setSizeConstraint(QLayout::SetNoConstraint);
}

void SideBySide::offer(const QWidget* widget, bool offered) {
    std::ranges::find(parts_, widget, &Part::widget)->offered = offered;
    arrange();
}

void SideBySide::arrange() {
    const bool oneAtATime =
        width() < leastWidthForAll_ && std::ranges::count(parts_, true, &Part::offered) > 1;
    chooser_->setVisible(oneAtATime);
    for (int i = 0; i < std::ssize(parts_); ++i) {
        const Part& part = parts_[static_cast<std::size_t>(i)];
        buttons_->button(i)->setVisible(part.offered);
        part.widget->setVisible(part.offered && (!oneAtATime || buttons_->checkedId() == i));
    }
}

void SideBySide::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

}  // namespace ranklane
