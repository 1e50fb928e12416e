#include <QClipboard>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>
#include <QSplitter>
#include <QTextBrowser>

#include "app/window/settings.h"
#include "core/demo/demo.h"
#include "tests/support/window_fixture.h"
#include "widgets/tabs/tabs.h"

namespace ranklane::testing {
namespace fs = std::filesystem;
namespace {

void answer(QWidget& window, const QString& button) {
    for (QPushButton* each :
         window.findChildren<QMessageBox*>().constLast()->findChildren<QPushButton*>()) {
        if (each->text().contains(button)) return each->click();
    }
    FAIL("there is no such button");
}

fs::path rankFile(const TempFolder& folder, int rank) {
    return folder / fmt::format("job/simulated-rank-{}.pt.trace.json.gz", rank);
}

}  // namespace

TEST_CASE_METHOD(WindowFixture, "A drop opens and then adds or replaces") {
    CHECK_FALSE(timeline.isVisible());
    drop({rankFile(folder, 0)});
    waitForLoad();
    CHECK(timeline.isVisible());
    CHECK(timeline.laneLayout().bands().front().expanded);

    drop({rankFile(folder, 1), rankFile(folder, 3)});
    answer(window, "Add");
    waitForLoad();
    CHECK(scene.study->job().rankNumbers() == Ranks{0, 1, 3});
    drop({rankFile(folder, 2)});
    answer(window, "Replace");
    waitForLoad();
    CHECK(scene.study->job().rankNumbers() == Ranks{2});
    CHECK(Settings().recent().size() == 3);
    CHECK(Settings().recent().front() == Paths{rankFile(folder, 2)});
}

TEST_CASE_METHOD(WindowFixture, "A bad file or a cancelled load leaves the open job untouched") {
    openJob();
    press(Qt::Key_W);
    const Scene before = scene;
    open({folder.write("<b>empty.json", "")});
    CHECK(bannerText().ends_with("<b>empty.json: it is empty"));

    window.opener().open({folder / "job"}, JobOpener::Mode::Replace);
    window.findChild<QPushButton*>("cancelLoad")->click();
    Background::waitForAll();
    QCoreApplication::processEvents();
    CHECK(scene.study == before.study);
    CHECK(scene.range == before.range);
}

TEST_CASE_METHOD(WindowFixture, "Files that are added during a load join it") {
    window.opener().open({rankFile(folder, 0)}, JobOpener::Mode::Replace);
    open({rankFile(folder, 1)}, JobOpener::Mode::Add);
    CHECK(scene.study->job().rankNumbers() == Ranks{0, 1});
}

TEST_CASE("The window can close in the middle of any work") {
    for (int delay = 0; delay < 60; delay += 10) {
        WindowFixture fixture(1);
        fixture.openJob();
        fixture.child<QLineEdit>("Search slices").setText("a");
        fixture.press(Qt::Key_F3);
        fixture.window.exporter().writeImage(fixture.folder / "a.pdf", true);
        fixture.window.exporter().writeTrace(fixture.folder / "a.json.gz");
        fixture.window.opener().open({fixture.folder / "job"}, JobOpener::Mode::Add);
        QTest::qWait(delay);
        CHECK(fixture.window.close());
    }
    Background::waitForAll();
    QCoreApplication::processEvents();
}

TEST_CASE_METHOD(WindowFixture, "Pictures are exported and a failed write is reported") {
    openJob();
    press(Qt::Key_E);
    for (const char* name : {"a.png", "a.svg", "a.pdf"})
        window.exporter().writeImage(folder / name, true);
    window.exporter().copyImage();
    REQUIRE(eventually([&] {
        return fs::exists(folder / "a.png") && fs::exists(folder / "a.svg") &&
               fs::exists(folder / "a.pdf") && !QGuiApplication::clipboard()->image().isNull();
    }));
    CHECK(QImage(fromPath(folder / "a.png")).height() > timeline.laneLayout().height());
    CHECK(contains(readFile(folder / "a.svg"), ">Rank 3<"));
    CHECK(contains(readFile(folder / "a.svg"), ">waiting<"));
    CHECK(readFile(folder / "a.pdf").starts_with("%PDF"));
    CHECK(QGuiApplication::clipboard()->image().width() == timeline.width());

    window.exporter().writeImage(folder / "absent/a.png", false);
    REQUIRE(eventually(
        [&] { return contains(bannerText(), "absent/a.png: No such file or directory"); }));
}

TEST_CASE_METHOD(WindowFixture, "A saved view brings back what was on screen") {
    openJob();
    workspace.setClocks({.typed = {{"Rank 1", 5000}}});
    REQUIRE(eventually([&] { return scene.study->clocks[1].applied == 5000; }));
    press(Qt::Key_E);
    press(Qt::Key_W);
    wheel({600, 200}, {0, -240});
    workspace.setMarks({{5 * kMillisecond, "here"}});
    SavedView view = workspace.savedView();
    view.paths = window.opener().paths();
    writeSavedView(view, folder / "a.ranklane-view");
    const QImage before = timeline.grab().toImage();

    window.opener().close();
    open({folder / "a.ranklane-view"});
    view.paths.clear();
    CHECK(workspace.savedView() == view);
    CHECK(timeline.grab().toImage() == before);
}

TEST_CASE_METHOD(WindowFixture, "The layout and the theme are remembered") {
    openJob();
    drag({199, 300}, {260, 300});
    Settings().setTheme("dark");
    window.close();
    MainWindow next;
    CHECK(next.timeline().headerWidth() == 260);
    CHECK(Theme::current().dark);
    Theme::light().apply();
}

TEST_CASE_METHOD(WindowFixture, "Every key is listed and bound once and every control has a name") {
    openJob();
    press(Qt::Key_Question);
    QString listed;
    for (const QTextBrowser* text : window.findChild<QDialog*>()->findChildren<QTextBrowser*>())
        listed += text->toPlainText();
    QSet<QKeySequence> bound;
    for (const QAction* action : window.findChildren<QAction*>()) {
        for (const QKeySequence& key : action->shortcuts()) {
            CAPTURE(action->text().toStdString());
            CHECK(listed.contains(action->iconText().remove(u'…')));
            CHECK_FALSE(bound.contains(key));
            bound << key;
        }
    }
    CHECK(bound.size() > 35);
    for (const QWidget* widget : window.centralWidget()->findChildren<QWidget*>()) {
        const auto* button = qobject_cast<const QAbstractButton*>(widget);
        const bool isQtPart = widget->inherits("QTabBar") || widget->inherits("QToolButton") ||
                              widget->inherits("QTableCornerButton") ||
                              widget->inherits("QComboBoxListView") ||
                              widget->focusProxy() != nullptr;
        CAPTURE(widget->metaObject()->className());
        if ((widget->focusPolicy() & Qt::TabFocus) != 0 && !isQtPart)
            CHECK((!widget->accessibleName().isEmpty() ||
                   (button != nullptr && !button->text().isEmpty())));
    }
}

}  // namespace ranklane::testing
