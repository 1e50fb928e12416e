#include "widgets/tabs/table_model.h"

#include "widgets/text.h"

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
    shown_.clear();
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
        if (!table_.columns[i].title.empty()) shown_.push_back(i);
    }
    endResetModel();
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Column& column = table_.columns[sourceColumn(index.column())];
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    if (role != Qt::DisplayRole && (role != Qt::ToolTipRole || column.unit != Unit::Text))
        return {};
    const QString text = qs(column.text(rows_[static_cast<std::size_t>(index.row())]));
    return role == Qt::DisplayRole ? text.left(400).replace(u'\n', u' ') : plainTooltip(text);
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    const Column& column = table_.columns[sourceColumn(section)];
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    return role == Qt::DisplayRole ? qs(column.title) : QVariant();
}

}  // namespace ranklane
