#include "app/window/help.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QMenuBar>
#include <QMessageBox>

#include "widgets/panels/rich_text.h"

namespace ranklane {
namespace {

void addKeys(Page& page, const QMenu& menu) {
    page.heading(menu.menuAction()->iconText().toStdString());
    for (const QAction* action : menu.actions()) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts())
            keys << key.toString(QKeySequence::NativeText);
        if (!keys.isEmpty())
            page.row(action->iconText().remove(u'…').toStdString(),
                     keys.join("  or  ").toStdString());
    }
}

void addGestures(Page& page) {
    page.heading("On the timeline");
    for (const auto& [what, how] : {std::pair("Zoom at the pointer", "Ctrl+wheel, or pinch"),
                                    {"Pan", "Shift+drag, ← →"},
                                    {"Scroll the lanes", "Wheel, PgUp, PgDn"},
                                    {"Select an area", "Drag"},
                                    {"Measure", "Drag on the ruler"},
                                    {"Zoom to a slice", "Double-click"},
                                    {"Zoom to a range", "Drag on “Whole job”"},
                                    {"Go through the lanes", "↑ ↓"},
                                    {"Open a lane, or select in it", "Space"},
                                    {"Next or previous search hit", "Enter, Shift+Enter"}}) {
        page.row(what, how);
    }
}

}  // namespace

void showKeys(QWidget* parent, const QMenuBar& menus) {
    std::array<Page, 3> pages;
    addGestures(pages[0]);
    std::size_t next = 0;
    for (const QAction* action : menus.actions()) {
        if (action->menu() != nullptr)
            addKeys(pages.at(std::min(next++, pages.size() - 1)), *action->menu());
    }
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Keys");
    auto* columns = new QHBoxLayout;
    columns->setSpacing(0);
    for (Page& page : pages) {
        auto* text = new RichText("Keys", false);
        text->show(std::move(page));
        columns->addWidget(text);
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* all = new QVBoxLayout(dialog);
    all->addLayout(columns);
    all->addWidget(buttons);
    dialog->resize(1120, 580);
    dialog->open();
}

void showAbout(QWidget* parent) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, "About Ranklane",
                                "Ranklane " RANKLANE_VERSION
                                "\nA timeline viewer for distributed GPU training.\nMIT licence. "
                                "Built with Qt " QT_VERSION_STR ".",
                                QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

}  // namespace ranklane
