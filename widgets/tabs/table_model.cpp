#include "widgets/tabs/table_model.h"

#include "widgets/text.h"
#include "widgets/theme.h"

namespace ranklane {
namespace {

QVariant alignmentOf(const Column& column) {
    return static_cast<int>((column.unit == Unit::Text ? Qt::AlignLeft : Qt::AlignRight) |
                            Qt::AlignVCenter);
}

}  // namespace

void TableModel::reset(Table table, std::vector<std::size_t> rows) {
    beginResetModel();
    table_ = std::move(table);
    rows_ = std::move(rows);
    shown_ = table_.columnsWith(&Column::title);
    endResetModel();
}

bool TableModel::holdsNumbers(int section) const {
    const Unit unit = columnAt(section).unit;
    return unit != Unit::Text && unit != Unit::Id;
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Column& column = columnAt(index.column());
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    const std::size_t row = rows_[static_cast<std::size_t>(index.row())];
    if (role == Qt::ForegroundRole && column.isAlarming && column.isAlarming(row))
        return Theme::current().alarm;
    if (role != Qt::DisplayRole && (role != Qt::ToolTipRole || holdsNumbers(index.column())))
        return {};
    const QString text = qs(column.text(row));
    return role == Qt::DisplayRole ? text.left(400).replace(u'\n', u' ') : plainTooltip(text);
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    const Column& column = columnAt(section);
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    if (role != Qt::DisplayRole) return {};
    const char* arrow = order_.second == Qt::DescendingOrder ? " ▾" : " ▴";
    return qs(column.title + (section == order_.first ? arrow : ""));
}

}  // namespace ranklane
