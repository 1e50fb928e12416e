#pragma once

#include <QAbstractTableModel>

#include "core/writers/table.h"

namespace ranklane {

/// Shows the titled columns of a Table, and some of its rows in some order.
class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void reset(Table table, std::vector<std::size_t> rows);
    const Table& table() const { return table_; }
    const std::vector<std::size_t>& rows() const { return rows_; }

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
    const Column& columnAt(int section) const { return *shown_[static_cast<std::size_t>(section)]; }

    Table table_;
    std::vector<std::size_t> rows_;
    std::vector<const Column*> shown_;
};

}  // namespace ranklane
