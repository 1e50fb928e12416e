#pragma once

#include <QKeySequence>
#include <QList>

#include <functional>

class QAction;
class QWidget;

namespace ranklane {

/// Binds keys that work only while `widget` has the focus. The list of keys finds the action, and
/// shows it under the heading `where`.
void addLocalKey(QWidget& widget, const char* where, const char* text,
                 const QList<QKeySequence>& keys, std::function<void()> run);

/// The heading of a local key; empty for any other action.
QString whereKeyWorks(const QAction& action);

}  // namespace ranklane
