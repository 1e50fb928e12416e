#pragma once

#include <QAbstractTableModel>

#include "core/report/table.h"

namespace ranklane {

/// Shows the titled columns of a Table, and some of its rows in some order.
class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void reset(Table table, std::vector<std::size_t> rows);
    /// For the arrow in a title: Qt's own covers a title that is flush right. True if it changed.
    bool setOrder(int section, Qt::SortOrder order) {
        return std::exchange(order_, {section, order}) != std::pair(section, order);
    }
    const Table& table() const { return table_; }
    const std::vector<std::size_t>& rows() const { return rows_; }

    const Column& columnAt(int section) const { return *shown_[static_cast<std::size_t>(section)]; }
    bool holdsNumbers(int section) const;

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(shown_.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Table table_;
    std::pair<int, Qt::SortOrder> order_{-1, Qt::DescendingOrder};
    std::vector<std::size_t> rows_;
    std::vector<const Column*> shown_;
};

}  // namespace ranklane
