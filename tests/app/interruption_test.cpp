#include <sys/stat.h>

#include <QCloseEvent>
#include <QLineEdit>
#include <QPushButton>

#include <fstream>

#include "core/demo/demo.h"
#include "tests/support/window_fixture.h"

namespace ranklane::testing {
namespace {

using Mode = JobOpener::Mode;

/// An export to it stays in progress until it is read.
std::filesystem::path makePipe(const std::filesystem::path& path) {
    REQUIRE(mkfifo(path.c_str(), 0600) == 0);
    return path;
}

/// Those that act at once, and do not end the test by quitting.
QList<QAction*> immediateActions(const QWidget& window) {
    QList<QAction*> actions = window.findChildren<QAction*>();
    actions.removeIf([](const QAction* action) {
        return action->shortcuts().isEmpty() || action->text().endsWith(u'…') ||
               action->iconText() == "Quit" || action->iconText() == "Keys";
    });
    return actions;
}

}  // namespace

TEST_CASE_METHOD(WindowFixture, "Files that are added during a load join it") {
    window.opener().open({rankFile(0)}, Mode::Replace);
    open({rankFile(1)}, Mode::Add);
    CHECK(scene.study->job().rankNumbers() == Ranks{0, 1});
}

TEST_CASE_METHOD(WindowFixture, "A drop during a search and an export spoils neither") {
    open({rankFile(0)});
    const std::int64_t slices = scene.study->job().sliceCount();
    window.exporter().writeTrace(makePipe(folder / "a.json"));
    child<QLineEdit>("Search slices").setText("adamw.step");
    press(Qt::Key_F3);
    drop({rankFile(1)});
    answer("Add");
    waitForLoad();

    CHECK(eventually([&] { return scene.search && scene.search->count == 6; }));
    CHECK(window.exporter().busy());
    CHECK(read(readFile(folder / "a.json"))->sliceCount == slices);
    CHECK(eventually([&] { return !window.exporter().busy(); }));
}

TEST_CASE_METHOD(WindowFixture, "An export can be cancelled") {
    // Large enough for the export to ask whether it should go on.
    demo::writeJob(folder / "long", {.ranks = 2, .steps = 12});
    open({folder / "long"});
    window.exporter().writeTrace(makePipe(folder / "a.json"));
    std::ifstream pipe(folder / "a.json");
    auto* cancel = window.findChild<QPushButton*>("cancelLoad");
    REQUIRE(cancel->isVisible());
    cancel->click();

    CHECK_FALSE(cancel->isVisible());
    const std::string written(std::istreambuf_iterator<char>(pipe), {});
    CHECK_FALSE(written.ends_with("]}\n"));
    CHECK(bannerText().empty());
}

TEST_CASE_METHOD(WindowFixture, "Quitting waits for an export and stays if that fails") {
    openJob();
    const bool fails = GENERATE(false, true);
    window.exporter().writeTrace(makePipe(folder / "a.json"));
    if (fails) window.exporter().writeTrace(folder / "absent/a.json");
    if (GENERATE(false, true)) {
        press(Qt::Key_Q, Qt::ControlModifier);
    } else {
        QCloseEvent closeButton;
        QSpontaneKeyEvent::setSpontaneous(&closeButton);
        qApp->notify(&window, &closeButton);
        CHECK_FALSE(closeButton.isAccepted());
    }
    CHECK(window.isVisible());

    CHECK(readFile(folder / "a.json").ends_with("]}\n"));
    REQUIRE(eventually([&] { return !window.exporter().busy(); }));
    CHECK(window.isVisible() == fails);
}

TEST_CASE("The window can close in the middle of any work") {
    for (int delay = 0; delay < 60; delay += 10) {
        WindowFixture fixture(1);
        fixture.openJob();
        fixture.child<QLineEdit>("Search slices").setText("a");
        fixture.press(Qt::Key_F3);
        fixture.window.exporter().writeImage(fixture.folder / "a.pdf", true);
        fixture.window.exporter().writeTrace(fixture.folder / "a.json.gz");
        fixture.window.opener().open({fixture.folder / "job"}, Mode::Add);
        QTest::qWait(delay);
        CHECK(fixture.window.close());
    }
    CHECK(Background::waitForAll(30'000));
    QCoreApplication::processEvents();
}

TEST_CASE("Any action may interrupt any other") {
    const unsigned seeds = std::getenv("RANKLANE_MANY_SEEDS") != nullptr ? 40 : 2;
    const unsigned seed = GENERATE_COPY(range(0U, seeds));
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto below = [&](auto limit) {
        return static_cast<int>(random() % static_cast<unsigned>(limit));
    };

    WindowFixture fixture(seed % 2 == 0 ? 1 : 1 << 30);
    MainWindow& window = fixture.window;
    const Paths inputs = {
        fixture.folder / "job", fixture.rankFile(1),
        std::filesystem::path(TEST_DATA) / "gloo-cascade",
        fixture.folder.write("train.log", "step 1 loss 2 took 3 ms\nstep 2 loss 1 took 4 ms\n"),
        fixture.folder / "absent"};
    const QList<QAction*> actions = immediateActions(window);
    fixture.openJob();
    for (int turn = 0; turn < 400; ++turn) {
        QWidget* target = window.childAt(below(window.width()), 80 + below(window.height() - 110));
        const QPoint point(below(fixture.timeline.width()), below(fixture.timeline.height()));
        switch (below(16)) {
            case 0:
                window.opener().open({inputs[below(inputs.size())]}, static_cast<Mode>(below(3)));
                break;
            case 1:
                fixture.child<QLineEdit>("Search slices").setText(QString("nccl").left(below(5)));
                break;
            case 2: window.exporter().writeTrace(fixture.folder / "a.json"); break;
            case 3: fixture.workspace.setClocks({.automatic = below(2) == 0}); break;
            case 4: fixture.drag(point, point + QPoint(below(2) * 90, below(40))); break;
            case 5:
            case 6:
                if (target == nullptr || target->inherits("QAbstractButton") ||
                    target->inherits("QComboBox"))
                    break;
                QTest::mouseClick(target, Qt::LeftButton, {},
                                  {below(target->width()), below(target->height())});
                break;
            case 7: QTest::qWait(below(20)); break;
            case 8:
                if (fixture.scene.study->job().empty()) fixture.openJob();
                break;
            default: actions[below(actions.size())]->trigger();
        }
        if (below(2) == 0) QCoreApplication::processEvents();
    }

    fixture.openJob();
    CHECK(fixture.scene.study->diagnosis.culprits == Ranks{2});
    CHECK(Background::waitForAll(30'000));
}

}  // namespace ranklane::testing
