#include "core/stored/v1/view_keys.h"

#include "tests/support/fixtures.h"

namespace ranklane::testing {
namespace {

TracePointer oneSliceAt(double start, const std::string& path, std::optional<int> rank = {}) {
    Json trace = {{"traceEvents", {complete("op", "cpu_op", 1.7e15 + start, 5)}}};
    if (rank) trace["distributedInfo"] = {{"rank", *rank}};
    return read(trace.dump(), path);
}

}  // namespace

TEST_CASE("A key depends neither on other files nor on the folder") {
    const Job both({oneSliceAt(0, "a/trace.json"), oneSliceAt(9, "b/trace.json")});
    const Job alone({oneSliceAt(9, "moved/trace.json")});
    CHECK(both.ranks().at(1).key == alone.ranks().at(0).key);
    CHECK(both.ranks().at(0).key != both.ranks().at(1).key);
}

TEST_CASE("A view with the first keys restores the same lanes and offsets") {
    const Job job({oneSliceAt(0, "a/trace.json"), oneSliceAt(9, "b/trace.json"),
                   oneSliceAt(0, "attempt_0/r.json", 3), oneSliceAt(50, "attempt_1/r.json", 3)});
    const SavedView old = parseSavedView(R"json({
        "format": "ranklane-view", "version": 1, "files": [],
        "expanded": {"Rank 3": false, "Rank 3 (2)": true, "trace.json (2)/1": false, "gone": true},
        "pinned": ["Rank 3 (2)/GPU 0/7", "trace.json"],
        "offsets_ns": {"Rank 3 (2)": 7, "trace.json (2)": 9}})json",
                                         "");
    const SavedView view = v1::withCurrentKeys(old, job);
    const std::string& second = job.ranks().at(2).key;
    CHECK(view.lanes.expanded ==
          std::map<std::string, bool>{{"Rank 3", true}, {second + "/1", false}, {"gone", true}});
    CHECK(view.lanes.pinned == std::set<std::string>{"Rank 3/GPU 0/7", job.ranks().at(1).key});
    const auto study = studyJob(job, view.clocks);
    CHECK(study->clocks[job.workerOfRank(3, 0).value()].applied == 0);
    CHECK(study->clocks[job.workerOfRank(3, 1).value()].applied == 7);
    CHECK(study->clocks[job.ranks()[2].workers.at(0)].applied == 9);

    const TempFolder folder;
    writeSavedView(view, folder / "again.view");
    CHECK_FALSE(readSavedView(folder / "again.view").hasFirstKeys);
}

}  // namespace ranklane::testing
