#pragma once

class QMainWindow;
class QWidget;

namespace ranklane {

/// Lists the keys of the window's actions, from its menus and its widgets, and what the pointer
/// does.
void showKeys(QMainWindow& window);
void showAbout(QWidget* parent);

}  // namespace ranklane
