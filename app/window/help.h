#pragma once

class QMenuBar;
class QWidget;

namespace ranklane {

/// Lists the keys of the actions in `menus`, and what the pointer does.
void showKeys(QWidget* parent, const QMenuBar& menus);
void showAbout(QWidget* parent);

}  // namespace ranklane
