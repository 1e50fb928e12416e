#include "widgets/tabs/table_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTableView>

#include "widgets/text.h"

namespace ranklane {
namespace {

QLabel* makeHint() {
    auto* label = new QLabel;
    label->setObjectName("hint");
    label->setTextFormat(Qt::PlainText);
    return label;
}

}  // namespace

TableView::TableView(Workspace& workspace, const QString& name)
    : workspace_(workspace),
      model_(new TableModel(this)),
      view_(new QTableView),
      filter_(new QLineEdit),
      caption_(makeHint()),
      message_(makeHint()),
      controls_(new QHBoxLayout),
      arranging_(workspace.reporter()) {
    view_->setAccessibleName(name);
    view_->setModel(model_);
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    view_->setSelectionMode(QAbstractItemView::SingleSelection);
    view_->setShowGrid(false);
    view_->setWordWrap(false);
    view_->setTabKeyNavigation(false);
    view_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view_->verticalHeader()->hide();
    view_->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    view_->verticalHeader()->setMinimumSectionSize(0);
    view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    QHeaderView* header = view_->horizontalHeader();
    header->setHighlightSections(false);
    header->setSortIndicator(-1, Qt::DescendingOrder);
    header->setSortIndicatorShown(true);
    header->setSortIndicatorClearable(true);
    filter_->setPlaceholderText("Filter…");
    filter_->setAccessibleName("Filter " + name);
    filter_->setClearButtonEnabled(true);
    filter_->setMaximumWidth(170);
    caption_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    message_->setAlignment(Qt::AlignCenter);
    message_->setWordWrap(true);
    auto* csv = new QPushButton("Export CSV…");
    exportButton_ = csv;

    controls_->setContentsMargins(8, 4, 8, 2);
    controls_->setSpacing(8);
    controls_->addWidget(caption_, 1);
    controls_->addWidget(filter_);
    controls_->addWidget(csv);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(controls_);
    column->addWidget(view_, 1);
    column->addWidget(message_, 1);

    connect(filter_, &QLineEdit::textChanged, this, &TableView::arrange);
    connect(header, &QHeaderView::sortIndicatorChanged, this, &TableView::arrange);
    connect(csv, &QPushButton::clicked, this, [this, name] {
        emit workspace_.csvRequested(name, selectRows(model_->table(), model_->rows()));
    });
    const auto choose = [this](const QModelIndex& index) {
        if (index.isValid() && !highlighting_ && !tableIsNew_)
            emit rowChosen(model_->rows()[static_cast<std::size_t>(index.row())]);
    };
    connect(view_, &QTableView::activated, this, choose);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [choose](const QItemSelection& now) {
                if (!now.isEmpty()) choose(now.front().topLeft());
            });
}

void TableView::addControl(QWidget* control) {
    controls_->insertWidget(controlCount_++, control);
}

void TableView::setCaption(const QString& caption) {
    caption_->setText(caption);
    caption_->setToolTip(plainTooltip(caption));
}

void TableView::setTable(Table table, const QString& whyEmpty) {
    table_ = std::move(table);
    tableIsNew_ = true;
    highlighted_.reset();
    message_->setText(whyEmpty);
    message_->setVisible(table_.rowCount == 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{view_, filter_, exportButton_})
        widget->setVisible(table_.rowCount > 0);
    arrange();
}

void TableView::arrange() {
    const QHeaderView* header = view_->horizontalHeader();
    const int section = header->sortIndicatorSection();
    const std::size_t column =
        section >= 0 && section < model_->columnCount() ? model_->sourceColumn(section) : SIZE_MAX;
    arranging_.run(
        [table = table_, filter = filter_->text().toStdString(), column,
         descending = header->sortIndicatorOrder() == Qt::DescendingOrder](const CancelToken&) {
            return arrangeRows(table, filter,
                               column < table.columns.size() ? &table.columns[column] : nullptr,
                               descending);
        },
        [this](std::vector<std::size_t> rows) {
            present(std::move(rows), std::exchange(tableIsNew_, false));
        });
}

void TableView::present(std::vector<std::size_t> rows, bool newTable) {
    model_->reset(table_, std::move(rows));
    if (newTable) fitColumns();
    highlight(highlighted_);
}

/// Numbers get the room that they need. The widest text gives up or takes what is left.
void TableView::fitColumns() {
    constexpr int kRowsMeasured = 60;
    const QFontMetrics metrics = view_->fontMetrics();
    std::vector<int> widths;
    int used = 0;
    for (int column = 0; column < model_->columnCount(); ++column) {
        int width = metrics.horizontalAdvance(
                        model_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()) +
                    26;
        for (int i = 0; i < std::min(kRowsMeasured, model_->rowCount()); ++i) {
            const auto row = static_cast<int>(std::int64_t{i} * model_->rowCount() /
                                              std::min(kRowsMeasured, model_->rowCount()));
            width = std::max(
                width,
                metrics.horizontalAdvance(model_->index(row, column).data().toString()) + 20);
        }
        widths.push_back(width);
        used += width;
    }
    if (widths.empty()) return;
    int& widest = *std::ranges::max_element(widths);
    const int spare = width() - view_->verticalScrollBar()->sizeHint().width() - 2 - used;
    if (widest > 200) widest = std::max(200, widest + std::min(spare, 40));
    for (std::size_t column = 0; column < widths.size(); ++column)
        view_->setColumnWidth(static_cast<int>(column), widths[column]);
}

void TableView::resizeEvent(QResizeEvent* /*event*/) {
    fitColumns();
}

void TableView::highlight(std::optional<std::size_t> row) {
    highlighted_ = row;
    const auto found = std::ranges::find(model_->rows(), row.value_or(SIZE_MAX));
    highlighting_ = true;
    if (found == model_->rows().end())
        view_->clearSelection();
    else
        view_->selectRow(static_cast<int>(found - model_->rows().begin()));
    highlighting_ = false;
}

}  // namespace ranklane
