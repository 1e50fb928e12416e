#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <QApplication>
#include <QElapsedTimer>

#include <random>

#include "core/analysis/median.h"
#include "core/model/trace_builder.h"
#include "widgets/timeline/timeline_widget.h"

namespace {

using namespace ranklane;

constexpr Nanos kJobLength = 1000 * kSecond;
constexpr int kRowsOfARank = 8;

/// A compute stream, an NCCL stream and a thread six deep, with `count` slices between them.
std::shared_ptr<const Trace> makeRank(int rank, std::int64_t count) {
    TraceBuilder builder(fmt::format("rank-{}", rank));
    const ProcessId gpu =
        builder.addProcess({.id = "0", .name = "GPU 0", .isGpu = true, .rank = rank});
    const ProcessId host = builder.addProcess({.id = "1", .name = "python", .rank = rank});
    const auto addLane = [&](ProcessId process, const char* name) {
        return builder.addLane({.process = process, .id = name, .name = name});
    };
    const std::array lanes = {addLane(gpu, "stream 7"), addLane(gpu, "stream 20"),
                              addLane(host, "thread 1")};
    std::array<std::vector<LabelId>, 3> labels;
    for (int i = 0; i < 40; ++i) {
        labels[0].push_back(builder.label(
            fmt::format("void at::native::elementwise_kernel<{}, Functor>", i), "", Kind::Compute));
        labels[1].push_back(
            builder.label(fmt::format("ncclDevKernel_AllReduce_{}", i), "", Kind::Communication));
        labels[2].push_back(builder.label(fmt::format("aten::operator_{}", i), "", Kind::Operator));
    }
    std::minstd_rand random(static_cast<unsigned>(rank) + 1);
    const Nanos period = kJobLength / std::max<std::int64_t>(1, count / kRowsOfARank);
    for (Nanos start = 0; start + period <= kJobLength; start += period) {
        Nanos length = 0;
        for (std::size_t row = 0; row < kRowsOfARank; ++row) {
            const std::size_t lane = std::min<std::size_t>(row, 2);
            length = (row <= 2 ? period : length) / 100 * static_cast<Nanos>(70 + random() % 30);
            builder.addSlice(lanes.at(lane),
                             {start, start + length, labels.at(lane)[random() % 40]});
        }
    }
    SpareCores cores(1);
    return builder.finish(cores);
}

/// Zooms from the whole job down to a few slices and back, panning on the way; over collapsed
/// ranks it scrolls too. A frame is one change of the view and the repaint of the real widget.
void Frames(benchmark::State& state) {
    const auto ranks = static_cast<int>(state.range(0));
    const std::int64_t slices = state.range(1);
    const bool expanded = ranks < 100;
    std::vector<std::shared_ptr<const Trace>> traces;
    for (int rank = 0; rank < ranks; ++rank) traces.push_back(makeRank(rank, slices / ranks));
    Workspace workspace;
    TimelineWidget timeline(workspace);
    workspace.setStudy(studyJob(Job(std::move(traces))), false);
    LaneChoices lanes;
    for (const JobRank& rank : workspace.study().job().ranks()) lanes.expanded[rank.key] = expanded;
    workspace.setLanes(lanes);
    timeline.resize(1920, 1080);
    timeline.show();
    QApplication::processEvents();

    constexpr int kFramesOfADive = 300;
    const double perFrame =
        std::pow(4.0 * ranks * kRowsOfARank / static_cast<double>(slices), 1.0 / kFramesOfADive);
    std::vector<Nanos> times;
    QElapsedTimer timer;
    for ([[maybe_unused]] auto round : state) {
        const auto frame = static_cast<int>(times.size());
        const bool inwards = frame / kFramesOfADive % 2 == 0;
        timer.start();
        workspace.setRange(
            panned(zoomed(workspace.scene().range, 0.4, inwards ? perFrame : 1 / perFrame),
                   frame / 20 % 2 == 0 ? 0.02 : -0.02));
        if (!expanded) timeline.scrollBy(16);
        QApplication::processEvents();
        times.push_back(timer.nsecsElapsed());
    }
    state.counters["p50_ms"] = ratio(quantile(times, 0.5), kMillisecond);
    state.counters["p99_ms"] = ratio(quantile(times, 0.99), kMillisecond);
}
BENCHMARK(Frames)
    ->ArgNames({"ranks", "slices"})
    ->Args({5, 100'000})
    ->Args({5, 100'000'000})
    ->Args({1024, 100'000})
    ->Args({1024, 100'000'000})
    ->Iterations(2400)
    ->UseRealTime();

}  // namespace
