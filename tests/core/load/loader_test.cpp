#include <fstream>

#include "core/demo/demo.h"
#include "core/model/detail_reader.h"
#include "core/report/input_guard.h"
#include "core/report/tables.h"
#include "tests/support/folders.h"
#include "tests/support/logs.h"

namespace ranklane::testing {
namespace fs = std::filesystem;
namespace {

std::string oneEvent(int time) {
    return Json::array({complete("a", "c", time, 1)}).dump();
}

Files mixedFiles() {
    return {{"job/rank-0.json", oneEvent(1)},
            {"job/deep/rank-1.bin", gzipped(oneEvent(2))},
            {"job/notes.txt", "nothing here"},
            {"job/rank-2.json", "{\"traceEvents\": [{\"ph\""}};
}

std::string everythingAbout(const Job& job) {
    const StudyPointer study = studyJob(job);
    std::string text = tableAsCsv(collectivesTable(study)) + tableAsCsv(findingsTable(study)) +
                       tableAsCsv(gpuTimeTable(study, measureGpuTime(*study))) +
                       tableAsCsv(namesTable(statisticsByName(*study, {}))) +
                       tableAsCsv(notesTable(study));
    for (const auto& trace : study->job().traces())
        text += fmt::format("{}", fmt::join(fingerprint(*trace), "\n"));
    return text;
}

}  // namespace

TEST_CASE("In a folder or an archive one bad file stops no other") {
    const TempFolder folder;
    const std::string kind = GENERATE("folder", "tar", "tar.gz", "tar.zst", "zip");
    if (kind == "folder") {
        for (const auto& [name, content] : mixedFiles()) folder.write(name, content);
    } else {
        folder.write("job." + kind, archiveOf(mixedFiles(), kind == "zip"));
    }
    const LoadResult result = loadJob({folder / (kind == "folder" ? "job" : "job." + kind)});
    CHECK(result.everyPathRead);
    CHECK(result.job.rankNumbers() == Ranks{0, 1});
    CHECK(namesOf(result.job.skipped()) == Strings{"notes.txt"});
    CHECK(namesOf(result.job.failed()) == Strings{"rank-2.json"});
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("An archive that breaks off keeps its earlier files") {
    const TempFolder folder;
    const LoadResult result =
        loadJob({folder.write("job.tar", archiveOf(mixedFiles(), false).substr(0, 1200))});
    CHECK(result.job.rankNumbers() == Ranks{0});
    CHECK_THAT(result.job.failed().at(0).message,
               ContainsSubstring("archive is damaged or cut off"));
}

TEST_CASE("No file of a job may be written over under any name") {
    const TempFolder folder;
    for (const auto& [name, content] : mixedFiles()) folder.write(name, content);
    folder.write("job/more.tar.gz", archiveOf({mixedFiles().front()}, false));
    fs::create_symlink(folder / "job/rank-0.json", folder / "link");
    const Job job = loadJob({folder / "job"}).job;
    for (const char* name : {"job/rank-0.json", "job/rank-2.json", "job/more.tar.gz", "link"}) {
        CAPTURE(name);
        CHECK_THROWS_AS(refuseToOverwrite(job, folder / name), WriteError);
    }
    CHECK_NOTHROW(refuseToOverwrite(job, folder / "job/new.png"));
}

TEST_CASE("The remains of an export that was killed are not read as a trace") {
    const TempFolder folder;
    folder.write("rank-0.json", oneEvent(1));
    folder.write(".ranklane-0badf00d.part", oneEvent(1));
    const Job job = loadJob({folder.path()}).job;
    CHECK(job.sliceCount() == 1);
    CHECK(namesOf(job.skipped()) == Strings{".ranklane-0badf00d.part"});
}

TEST_CASE("A named path that gives nothing is a failure") {
    const TempFolder folder;
    const auto good = folder.write("good.json", oneEvent(1));
    fs::create_directory(folder / "empty");
    folder.write("strays/notes.txt", "nothing");
    const auto bad =
        GENERATE(as<std::string>(), "absent.json", "empty", "strays", "strays/notes.txt");
    const LoadResult result = loadJob({good, folder / bad});
    CHECK_FALSE(result.everyPathRead);
    CHECK(result.job.traces().size() == 1);
    REQUIRE(result.job.failed().size() == 1);
    CHECK(result.job.failed()[0].path == folder / bad);
}

TEST_CASE("Link loops and files named twice are read once") {
    const TempFolder folder;
    const auto file = folder.write("sub/rank-0.json", oneEvent(1));
    fs::create_directory_symlink(folder.path(), folder / "sub/loop");
    fs::create_symlink("self", folder / "self");
    const LoadResult result = loadJob({folder.path(), file});
    CHECK(result.everyPathRead);
    CHECK(result.job.traces().size() == 1);
    CHECK(namesOf(result.job.skipped()) == Strings{"self"});
}

TEST_CASE("An exact copy is read once and a file that differs in one value is no copy") {
    const TempFolder folder;
    const auto withLoss = [](int loss) {
        return Json::array({complete("a", "c", 1, 1, 1, 1, {{"loss", loss}})}).dump();
    };
    folder.write("rank-0.json", withLoss(1));
    folder.write("backup/rank-0.json.gz", withLoss(1));
    folder.write("other/rank-0.json", withLoss(2));
    folder.write("rank-1.json", withLoss(1));
    const Job job = loadJob({folder.path()}).job;
    CHECK(job.traces().size() == 3);
    CHECK(namesOf(job.skipped()) == Strings{"rank-0.json.gz"});
    CHECK(job.skipped().at(0).message.starts_with("it is a copy of "));
}

TEST_CASE("Files may vanish or grow while they are read") {
    const TempFolder folder;
    const std::string event = complete("a", "c", 1, 1).dump() + ",\n";
    std::string text = "[";
    while (text.size() < 600'000) text += event;
    const auto growing = folder.write("a.json", text);
    const auto vanishing = folder.write("b.json", text);
    LoadOptions options{.threads = 1};
    options.onProgress = [&](const LoadProgress& progress) {
        REQUIRE(progress.bytesRead <= progress.bytesInAll);
        if (fs::remove(vanishing))
            std::ofstream(growing, std::ios::app) << event << event.substr(0, 20);
    };
    const Job job = loadJob({folder.path()}, options).job;
    CHECK(job.sliceCount() == static_cast<std::int64_t>(text.size() / event.size()) + 1);
    CHECK(namesOf(job.failed()) == Strings{"b.json"});
}

TEST_CASE("Cancelling stops a load") {
    const TempFolder folder;
    demo::writeJob(folder.path(), {.steps = 2});
    LoadOptions options{.threads = 3, .chunkBytes = 4096};
    std::atomic<int> loaded = 0;
    options.onTrace = [&](const TracePointer&) {
        ++loaded;
        options.cancel.cancel();
    };
    CHECK_THROWS_AS(loadJob({folder.path()}, options), Cancelled);
    CHECK(loaded <= 3);
}

TEST_CASE("Results do not depend on chunk size or threads or file order or memory budget") {
    const TempFolder folder;
    demo::writeJob(folder.path(), {.ranks = 4, .steps = 2, .layers = 2, .straggler = 1});
    const std::string expected = everythingAbout(loadJob({folder.path()}, {.threads = 1}).job);
    std::vector<fs::path> files(fs::directory_iterator(folder.path()), {});
    std::mt19937 random(11);
    for (int round = 0; round < 4; ++round) {
        std::ranges::shuffle(files, random);
        const auto budget = std::make_shared<MemoryBudget>(round % 2 == 0 ? 1 : 1 << 30);
        const Job job =
            loadJob(files,
                    {.threads = 1 + round, .chunkBytes = 200 + random() % 9000, .budget = budget})
                .job;
        const auto resident = std::ranges::count_if(job.traces(), [](const TracePointer& trace) {
            return trace->detail->resident() != nullptr;
        });
        CHECK((round % 2 == 0 ? resident == 0 : resident == 8));
        REQUIRE(everythingAbout(job) == expected);
    }
}

TEST_CASE("Adding files keeps the traces that were there") {
    const TempFolder folder;
    const Job first =
        loadJob({folder.write("rank-0.json", oneEvent(1)), folder.write("rank-1.json", "")}).job;
    const Job both = combine(first, loadJob({folder.write("rank-1.json", oneEvent(2))}).job);
    CHECK(both.rankNumbers() == Ranks{0, 1});
    CHECK(both.traces()[0] == first.traces()[0]);
    CHECK(both.failed().empty());
}

TEST_CASE("For a verdict, the text of many small logs stays on disk, where they may grow") {
    const TempFolder folder;
    for (int rank = 0; rank < 70; ++rank)
        folder.write(fmt::format("job/host-{}.log", rank),
                     prefixed(fmt::format("[rank{}]: ", rank), timedSteps("10:11", 1, 9)) +
                         watchdogTimeout(rank));
    const LoadOptions options{.logs = {.drawsEachStep = false}};
    const Job job = loadJob({folder / "job"}, options).job;
    const Job alone = loadJob({folder / "job/host-40.log"}, options).job;
    CHECK_FALSE(job.trace(40).detail->resident());
    CHECK(alone.trace(0).detail->resident());
    std::ofstream(folder / "job/host-40.log", std::ios::app) << timedSteps("10:12", 10, 12);
    CHECK(fingerprint(job.trace(40)) == fingerprint(alone.trace(0)));
    CHECK_THAT(std::string(DetailReader(job.trace(40)).args(job.trace(40).pages.at(0).text)),
               ContainsSubstring("Watchdog caught"));
    folder.write("job/host-41.log", timedSteps("10:12", 1, 3));
    CHECK_THROWS_WITH(slicesOf(job.trace(41)), ContainsSubstring("has changed"));
}

TEST_CASE("A dump whose detail was left on disk reads it again, unless the file has changed") {
    const TempFolder folder;
    const auto write = [&](Nanos time) {
        return folder.write(
            "trace_rank_0",
            dumpOf(Json::array({dumpEntry("0", 1, "all_reduce", time)}), {{"0", {0}}}).dump());
    };
    const auto file = write(kSecond);
    const auto summary = [&] { return loadJob({file}, {.keepsDumpDetail = false}).job; };
    const Job unread = summary();
    CHECK_FALSE(unread.trace(0).detail->resident());
    CHECK(fingerprint(summary().trace(0)) == fingerprint(loadJob({file}).job.trace(0)));
    write(2 * kSecond);
    CHECK_THROWS_WITH(slicesOf(unread.trace(0)), ContainsSubstring("has changed"));
}

}  // namespace ranklane::testing
