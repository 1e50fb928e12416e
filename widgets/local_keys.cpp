#include "widgets/local_keys.h"

#include <QAction>
#include <QWidget>

namespace ranklane {
namespace {

constexpr const char* kWhereProperty = "whereKeyWorks";

}  // namespace

void addLocalKey(QWidget& widget, const char* where, const char* text,
                 const QList<QKeySequence>& keys, std::function<void()> run) {
    auto* action = new QAction(text, &widget);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setProperty(kWhereProperty, QString(where));
    QObject::connect(action, &QAction::triggered, &widget, std::move(run));
    widget.addAction(action);
}

QString whereKeyWorks(const QAction& action) {
    return action.property(kWhereProperty).toString();
}

}  // namespace ranklane
