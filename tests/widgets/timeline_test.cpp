#include <QInputDialog>
#include <QLineEdit>
#include <QXmlStreamReader>

#include "tests/support/window_fixture.h"
#include "widgets/text.h"
#include "widgets/timeline/hover_text.h"
#include "widgets/timeline/marks.h"

namespace ranklane::testing {
namespace {

Strings titles(std::span<const Band> bands) {
    Strings all;
    for (const Band& band : bands) all.push_back(band.title);
    return all;
}

}  // namespace

TEST_CASE_METHOD(WindowFixture,
                 "Wheel and pinch and keys zoom at the pointer down to nanoseconds") {
    openJob();
    const QPoint point(700, 100);
    const Nanos under = timeline.frame().timeAt(point.x());
    const Nanos pixel = scene.range.length() / 500;
    wheel(point, {0, 360}, Qt::ControlModifier);
    CHECK(static_cast<double>(scene.range.length()) ==
          Approx(static_cast<double>(scene.study->view.length()) / 2.197));
    CHECK(std::abs(timeline.frame().timeAt(point.x()) - under) < pixel);

    const Nanos before = scene.range.length();
    QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2,
                              point, point, point, 0.2, {});
    QCoreApplication::sendEvent(&timeline, &pinch);
    CHECK(scene.range.length() < before);

    for (int i = 0; i < 100; ++i) press(Qt::Key_W);
    timeline.repaint();
    CHECK(scene.range.length() == kShortestRange);
    CHECK(std::abs(scene.range.start - under) < 2 * pixel);
    for (int i = 0; i < 100; ++i) press(Qt::Key_S);
    CHECK(scene.range == scene.study->view);
}

TEST_CASE_METHOD(WindowFixture, "Drags and keys and the touchpad pan and the history leads back") {
    openJob();
    drag({400, 20}, {600, 20});
    const TimeRange picked = scene.range;
    const double pixel = static_cast<double>(picked.length()) / timeline.frame().plotWidth();
    CHECK(static_cast<double>(picked.length()) ==
          Approx(static_cast<double>(scene.study->view.length()) * 200 /
                 timeline.frame().plotWidth()));

    drag({600, 200}, {500, 200}, Qt::MiddleButton);
    drag({600, 200}, {550, 200}, Qt::LeftButton, Qt::ShiftModifier);
    wheel({600, 200}, {-30, 0}, {}, {-30, 0});
    CHECK(static_cast<double>(scene.range.start - picked.start) == Approx(180 * pixel).margin(3));
    const TimeRange panned = scene.range;
    press(Qt::Key_D);
    CHECK(scene.range.start > panned.start);
    press(Qt::Key_A);
    CHECK(scene.range == panned);

    press(Qt::Key_0);
    CHECK(scene.range == scene.study->view);
    press(Qt::Key_Left, Qt::AltModifier);
    CHECK(scene.range == panned);
    press(Qt::Key_Right, Qt::AltModifier);
    CHECK(scene.range == scene.study->view);
}

TEST_CASE_METHOD(WindowFixture, "The device panel says when the listed GPU is not the one used") {
    const int listed = GENERATE(0, 2);
    const Json trace{{"deviceProperties", {{{"id", listed}, {"name", "MI300X"}}}},
                     {"traceEvents", {complete("gemm", "kernel", 0, 5, 2, 0, {{"device", 2}})}}};
    open({folder.write("rocm.json", trace.dump())});
    CHECK(contains(textOf("Device"), "MI300X"));
    CHECK(contains(textOf("Device"), "work on GPU 2 has no properties") == (listed != 2));
}

TEST_CASE_METHOD(WindowFixture, "Lanes open and scroll and can be filtered and pinned") {
    openJob();
    CHECK(titles(timeline.laneLayout().bands()) == Strings{"Rank 0", "Rank 1", "Rank 2", "Rank 3"});
    QTest::mouseClick(&timeline, Qt::LeftButton, {}, pointAt("Rank 3"));
    CHECK(titles(timeline.laneLayout().bands().subspan(4)) ==
          Strings{"GPU 3", "stream 7", "stream 20", "python · pid 4103", "thread 4103",
                  "GPU 3 allocated", "GPU 3 reserved", "Flight Recorder", "0 · default_pg"});
    CHECK(contains(textOf("Device"), "Rank 3 · GPU 3"));

    hover(pointAt("stream 20"));
    press(Qt::Key_P);
    press(Qt::Key_E);
    wheel({600, 200}, {0, -240});
    CHECK(scene.scroll == 6 * kRowHeight);
    press(Qt::Key_E, Qt::ShiftModifier);
    CHECK(titles(timeline.laneLayout().pinned()) == Strings{"Rank 3 · stream 20"});
    CHECK(scene.scroll == 0);

    press(Qt::Key_Down);
    press(Qt::Key_Down);
    press(Qt::Key_Space);
    CHECK(scene.lanes.expanded.at("Rank 1"));

    auto& filter = child<QLineEdit>("Filter lanes");
    QTest::keyClicks(&filter, "GPU 2 res");
    CHECK(titles(timeline.laneLayout().bands()) ==
          Strings{"Rank 2", "python · pid 4102", "GPU 2 reserved"});
    filter.selectAll();
    QTest::keyClicks(&filter, "0,2-3");
    CHECK(titles(timeline.laneLayout().bands()) == Strings{"Rank 0", "Rank 2", "Rank 3"});
}

TEST_CASE_METHOD(
    WindowFixture,
    "A click on a collective fills the panels and splits it into waiting and transfer") {
    openJob();
    const CollectiveId id = scene.study->listed.at(5);
    const Figures figures = scene.study->figures[id];
    workspace.zoomTo({figures.firstArrival, figures.lastArrival + figures.transfer.value()});
    const QPoint waiting = pointAt("Rank 0", 1, figures.lastArrival - figures.skew().value() / 4);
    const QImage picture = timeline.grab().toImage();
    CHECK(picture.pixelColor(waiting) == Theme::light().waiting);
    CHECK(picture.pixelColor(
              pointAt("Rank 0", 1, figures.lastArrival + figures.transfer.value() * 9 / 10)) ==
          Theme::light().transfer);
    CHECK(contains(hoverText(timeline.frame(), waiting), "before Rank 1, the last"));

    QTest::mouseClick(&timeline, Qt::LeftButton, {}, waiting);
    REQUIRE(eventually([&] { return scene.selection.collective == id; }));
    CHECK(contains(textOf("Collective"), "reduce_scatter Rank 1 arrived"));
    CHECK(contains(textOf("Collective"), "192 MiB · BFloat16"));
    CHECK(contains(textOf("Selection"), "Process Group Name 0"));
    CHECK(contains(textOf("Device"), "Hopper"));
    CHECK(contains(textOf("Device"), "Limited by a small grid"));

    follow("Collective call", "Go to launch call");
    REQUIRE(eventually([&] { return selectedName() == "cudaLaunchKernel"; }));
    CHECK(scene.lanes.expanded.at("Rank 0"));
    CHECK(scene.selection.collective == id);
    timeline.setFocus();
    press(Qt::Key_BracketRight);
    REQUIRE(eventually([&] { return selectedName().starts_with("nccl"); }));
    press(Qt::Key_Period);
    REQUIRE(eventually([&] { return scene.selection.collective != id; }));
    press(Qt::Key_Escape);
    CHECK(contains(textOf("Selection"), "Click a slice"));
}

TEST_CASE_METHOD(WindowFixture, "Names stay text and moments can be clicked") {
    const std::string name = "<module> gemm<b> %1 &amp;";
    open({folder.write("one.json",
                       Json{complete(name, "c", 0, 100),
                            complete("moment", "c", 50, 0),
                            {{"ph", "B"}, {"name", "open"}, {"ts", 100}, {"pid", 1}, {"tid", 1}}}
                           .dump())});
    for (const auto& [row, time, expected] :
         {std::tuple<int, Nanos, std::string>(1, 50'200, "moment"),
          {0, 108'000, "open"},
          {0, 20'000, name}}) {
        QTest::mouseClick(&timeline, Qt::LeftButton, {}, pointAt("thread 1", row, time));
        REQUIRE(eventually([&, wanted = expected] { return selectedName() == wanted; }));
    }
    CHECK(textOf("Selection").starts_with(name));
    CHECK(plainTooltip(qs(name)).contains("&lt;module&gt; gemm&lt;b&gt; %1 &amp;amp;"));

    QXmlStreamReader svg(renderFile(timeline.imageRequest(), ImageFormat::Svg));
    QStringList texts;
    while (!svg.atEnd()) {
        if (svg.readNext() == QXmlStreamReader::Characters) texts << svg.text().toString();
    }
    CHECK_FALSE(svg.hasError());
    for (const QString& text : {qs(name), QString("thread 1"), QString("open (unfinished)")})
        CHECK(texts.contains(text));
}

TEST_CASE_METHOD(WindowFixture, "A rank's name stays in sight while its lanes scroll by") {
    window.resize(1200, 600);
    openJob();
    press(Qt::Key_E);
    const std::span<const Band> bands = timeline.laneLayout().bands();
    const int top = std::ranges::find(bands, "Rank 1", &Band::title)->top;
    workspace.setScroll(top);
    CHECK_FALSE(timeline.frame().stickyRank());
    workspace.setScroll(top - 5);
    CHECK(timeline.frame().stickyRank()->top == Frame::kLanesTop + 5 - Frame::kStickyHeight);

    workspace.setScroll(top + 90);
    CHECK(renderFile(timeline.imageRequest(), ImageFormat::Svg).contains(">Rank 1<"));
    QTest::mouseClick(&timeline, Qt::LeftButton, {}, {60, Frame::kLanesTop + 8});
    CHECK_FALSE(scene.lanes.expanded.at("Rank 1"));
    CHECK(scene.scroll == top);
}

TEST_CASE_METHOD(WindowFixture, "A long lane name keeps its end and L makes room for all of it") {
    const std::string name = "model/encoder/layer/attention/output/dense/bias_17";
    Json event = complete("a", "c", 0, 100);
    event["tid"] = name;
    open({folder.write("one.json", Json::array({event}).dump())});
    const auto svg = [&] {
        return renderFile(timeline.imageRequest(), ImageFormat::Svg).toStdString();
    };
    CHECK((contains(svg(), ">model/") && contains(svg(), "bias_17<") && !contains(svg(), name)));
    press(Qt::Key_L);
    CHECK(contains(svg(), name));
}

TEST_CASE_METHOD(WindowFixture, "A drag selects an area and M drops a named mark") {
    openJob();
    const Nanos start = scene.study->extent.start;
    drag(pointAt("Rank 1", 0, start + 2 * kMillisecond),
         pointAt("Rank 2", 1, start + 9 * kMillisecond));
    REQUIRE(scene.area);
    CHECK(static_cast<double>(scene.area->range.length()) == Approx(7e6).margin(1e5));
    for (const auto& [trace, lane] : scene.area->lanes)
        CHECK(std::abs(2 * static_cast<int>(scene.study->job().slotOf(trace, lane)) - 3) == 1);

    hover(pointAt("Rank 0", 0, start + 5 * kMillisecond));
    press(Qt::Key_M);
    auto* dialog = window.findChild<QInputDialog*>();
    REQUIRE(dialog != nullptr);
    dialog->setTextValue("here");
    dialog->accept();
    REQUIRE(scene.marks.size() == 1);
    CHECK(scene.marks[0].name == "here");
    CHECK(static_cast<double>(scene.marks[0].time) == Approx(5e6).margin(1e5));
}

TEST_CASE_METHOD(WindowFixture, "A mark's flag can be hit along its length and cuts no label") {
    openJob();
    const Nanos start = scene.study->extent.start;
    workspace.setRange({start, start + 16 * kMillisecond});
    const auto drawing = [&] { return renderFile(timeline.imageRequest(), ImageFormat::Svg); };
    REQUIRE(drawing().contains(">4 ms<"));

    workspace.setMarks({{4'200'000, "where the loader stalls"}});
    CHECK_FALSE(drawing().contains(">4 ms<"));
    CHECK(drawing().contains(">2 ms<"));
    const Frame frame = timeline.frame();
    const QPoint pole(static_cast<int>(frame.xOf(start + 4'200'000)),
                      frame.rulerRect().center().y());
    CHECK(markAt(frame, pole + QPoint(90, 0)) == 0U);
    CHECK_FALSE(markAt(frame, pole + QPoint(200, 0)));
}

TEST_CASE_METHOD(WindowFixture, "A blamed rank that left no file still gets a lane") {
    Paths dumps;
    for (const int rank : {0, 1, 3})
        dumps.push_back(folder / fmt::format("job/simulated_nccl_trace_rank_{}", rank));
    open(dumps);
    CHECK(titles(timeline.laneLayout().bands()).at(6) == "Rank 2");
    CHECK(timeline.grab().toImage().pixelColor(2, pointAt("Rank 2").y()) ==
          Theme::light().alarmFill);
}

TEST_CASE_METHOD(WindowFixture, "Only a rank that never entered is drawn as such") {
    const auto showsAbsence = [&] {
        workspace.showFinding(scene.study->diagnosis.findings.at(0));
        finishBackgroundWork();
        // The lane list marks a blamed rank once, and the box in its lane a second time.
        return renderFile(timeline.imageRequest(), ImageFormat::Svg).count(">never entered<");
    };
    openJob();
    CHECK(showsAbsence() == 2);

    // Ranks 1 and 3 are each stalled in a call of their own pair.
    for (int rank = 0; rank < 4; ++rank) {
        const std::string pair = rank < 2 ? "1" : "2";
        const Json dump = dumpOf({dumpEntry(pair, 1, "all_gather", 100, rank % 2 == 0),
                                  dumpEntry("0", 1, "all_reduce", 200, false)},
                                 {{"0", {0, 1, 2, 3}}, {pair, {rank & 2, rank | 1}}});
        folder.write(fmt::format("stalled/rank_{}.json", rank), dump.dump());
    }
    open({folder / "stalled"});
    REQUIRE(scene.study->diagnosis.culprits == Ranks{1, 3});
    CHECK(showsAbsence() == 0);
}

TEST_CASE("Detail that left memory comes back and paints the same picture") {
    const auto pictureWith = [](std::size_t memory) {
        WindowFixture fixture(memory);
        fixture.openJob();
        fixture.press(Qt::Key_E);
        fixture.timeline.repaint();
        REQUIRE(eventually([&] {
            return fixture.timeline.frame().detailOf(0) != nullptr &&
                   fixture.timeline.frame().detailOf(1) != nullptr;
        }));
        finishBackgroundWork();
        return fixture.timeline.grab().toImage();
    };
    CHECK(pictureWith(1) == pictureWith(1 << 30));
}

}  // namespace ranklane::testing
