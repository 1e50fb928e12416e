#include "core/analysis/steps.h"
#include "core/report/labels.h"
#include "tests/support/fixtures.h"

namespace ranklane::testing {
namespace {

/// "Rank 0: 20=812 30=?", in milliseconds.
Strings stepsIn(const std::string& log) {
    const Job job({read(log, "train.log")});
    Strings all;
    for (const StepSeries& series : collectSteps(job)) {
        all.push_back(titleOf(job, series) + ":");
        for (const Step* step : series.steps)
            all.back() +=
                fmt::format(" {}={}", step->number,
                            step->duration ? std::to_string(*step->duration / kMillisecond) : "?");
    }
    return all;
}

}  // namespace

TEST_CASE("Step lines are found by their shape") {
    const std::string form = GENERATE(
        as<std::string>(),
        " [2025-03-04 10:11:1{0}.345678] iteration {0}/ 1000 | consumed samples: 5120 | elapsed "
        "time per iteration (ms): {1}.0 | learning rate: 3.0E-04 | lm loss: 7.1E+00 |",
        "steps: {0} loss: 7.1234 iter time (s): 0.{1} samples/sec: 315.271",
        "iter {0}: loss 7.1234, time {1}.00ms, mfu 35.80%", "Step:{0} took 0.{1} seconds",
        "step {0:4} | loss: 4.2 | lr 6.0e-04 | dt: {1}.00ms | tok/sec: 61234.11",
        "\x1b[32mnode-07:\x1b[0m Epoch 2, global_step={0}, data_time=0.01s, step_time=0.{1}s, eta: "
        "01:02:03",
        R"({{"step": {0}, "loss": 1.5, "step_time_ms": {1}}})",
        "| epoch 1 | batch {0} | {1}.0 ms/batch | ppl 41.2\r",
        "INFO step={0} loss=2.5 (0.{1} sec/step)");
    const std::string log =
        "Training starts at step 1, total steps 10\n--training.steps=10\nSleeping 2 seconds\n" +
        fmt::format(fmt::runtime(form), 1, 812) + "\nnoise 42\n" +
        fmt::format(fmt::runtime(form), 2, 790) + "\n" + fmt::format(fmt::runtime(form), 3, 801);
    CAPTURE(form);
    CHECK(stepsIn(log) == Strings{"train.log: 1=812 2=790 3=801"});
}

TEST_CASE("Timestamps give durations where no line does") {
    const std::string log =
        "[rank0]:[titan] 2025-03-04 23:59:58,000 - root - INFO - \x1b[31mstep: 10  \x1b[32mloss:  "
        "7.5  tps: 6,120\n"
        "[rank0]:[titan] 2025-03-04 23:59:59,000 - root - INFO - validate step: 10  loss: 9.0\n"
        "[rank0]:[titan] 2025-03-05 00:00:03,500 - root - INFO - step: 20  loss:  7.25  tps: "
        "6,200\n";
    CHECK(stepsIn(log) == Strings{"Rank 0: 10=? 20=550"});
    const TracePointer trace = read(log);
    CHECK(trace->extent == TimeRange{1741132798000000000, 1741132803500000000});
    REQUIRE(trace->counters.size() == 2);
    CHECK(trace->counters[1].name == "tps");
    CHECK(trace->detail->as<Detail>()->counters[1].highest == 6200);
}

TEST_CASE("Lines with durations win over lines with only timestamps") {
    CHECK(stepsIn("[2025-03-04 10:00:00] step=1, skipped=0\niter 1: time 500ms\n[2025-03-04 "
                  "10:00:09] step=2, skipped=0\niter 2: time 400ms\n") ==
          Strings{"train.log: 1=500 2=400"});
}

TEST_CASE("A running total is told from a duration by its growth") {
    CHECK(stepsIn("warmup:1/5\nstep:20/99 t:6000ms avg:300.0ms\nstep:40/99 t:11600ms "
                  "avg:290.0ms\nstep:40/99 val_loss:3.1 train_time:11700ms\nstep:60/99 t:18000ms "
                  "avg:300.0ms\n") == Strings{"train.log: 20=300 40=280 60=320"});
    CHECK(stepsIn("step 1 took 1.0 s\nstep 2 took 1.1 s\nstep 3 took 1.2 s\nstep 4 took 1.3 s\n") ==
          Strings{"train.log: 1=1000 2=1100 3=1200 4=1300"});
}

TEST_CASE("Steps that are listed twice count once") {
    const std::string once =
        "\"rank_2_bwd_time_step_020(second)\": 1.5,\n\"rank_2_bwd_time_step_021(second)\": 2.5,\n";
    CHECK(stepsIn(once + once) == Strings{"Rank 2: 20=1500 21=2500"});
    CHECK(read(once + once)->notes.countOf("repeated-steps") == 2);
    CHECK(read(once)->steps.at(0).name == "bwd_time");
}

TEST_CASE("Unlabelled processes are told apart by order and an epoch line is no more time") {
    const std::string log =
        "Step:0 took 3 seconds\nStep:0 took 3.5 seconds\nStep:1 took 1 seconds\nStep:1 took 1 "
        "seconds\nStep:2 took 2 seconds\nStep:2 took 1.5 seconds\n"
        "Checkpointing took 6 seconds\nEpoch:0 took 12.5 seconds\nCheckpointing took 6 "
        "seconds\nEpoch:0 took 12.5 seconds\n";
    CHECK(stepsIn(log) ==
          Strings{"Process 1: 0=3000 1=1000 2=2000", "Process 2: 0=3500 1=1000 2=1500"});
    const auto study = studyOf({read(log)});
    CHECK(noteKinds(study->job().trace(0)) == Strings{"no-clock", "processes-by-order"});
    CHECK(study->extent.length() == 12'500 * kMillisecond);
    CHECK(study->diagnosis.findings.at(0).kind == FindingKind::SlowPhase);
    CHECK(std::get<PhaseFigures>(study->diagnosis.findings.at(0).figures).share ==
          Approx(0.48).margin(0.005));
    CHECK(study->diagnosis.verdict == Verdict::Undecided);
}

TEST_CASE("Launcher prefixes name the process and a restart stays in its lane") {
    CHECK(stepsIn(" 3: [default1]:step 1 took 5 ms\n 3: [default1]:[rank9]:step 1 took 6 ms\n 3: "
                  "[default1]:step 2 took 4 ms\n") ==
          Strings{"Rank 9: 1=6", "task 3 default1: 1=5 2=4"});
    CHECK(stepsIn("step 1 took 5 ms\nstep 2 took 4 ms\nstep 3 took 5 ms\nstep 1 took 7 ms\nstep 2 "
                  "took 6 ms\n") == Strings{"train.log: 1=5 2=4 3=5 1=7 2=6"});
}

TEST_CASE("Watchdog timeouts point at the rank that reported none") {
    std::string log;
    for (const int rank : {0, 1, 3}) {
        const std::string report = fmt::format(
            "[Rank {}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=77, "
            "OpType=ALLREDUCE, NumelIn=8, NumelOut=8, "
            "Timeout(ms)=600000) ran for 600042 milliseconds before timing out.\n",
            rank);
        log += fmt::format(
            "[rank{0}]:[E304 10:11:12.345678901 ProcessGroupNCCL.cpp:600] {1}[rank{0}]: [PG ID 0 "
            "PG GUID {2} Rank {0}] Exception\n[rank{0}]:  what(): {1}",
            rank, report, "GROUP");
    }
    const auto withGroup = [&](const std::string& group) {
        std::string text = log;
        for (std::size_t at = 0; (at = text.find("GROUP")) != std::string::npos;)
            text.replace(at, 5, group);
        return studyOf({read(text)});
    };
    const auto study = withGroup("0(default_pg)");
    CHECK(study->job().trace(0).timeouts.size() == 3);
    CHECK(study->diagnosis.verdict == Verdict::Hang);
    CHECK(study->diagnosis.culprits == Ranks{2});
    CHECK(study->diagnosis.findings.at(0).seq == 77);
    // Rank 2 need not belong to another group.
    CHECK(withGroup("5(mesh_tp)")->diagnosis.culprits.empty());
}

TEST_CASE("Text with no steps is no log") {
    for (const char* text :
         {"# size count type time algbw\n 8 2 float 33.2 0.00\n",
          "Compilation time: 2.092 seconds\n", R"({"steps": 10, "timeout_s": 30, "sleep_s": 2})"}) {
        CHECK_THROWS_AS(read(text), NotATrace);
    }
}

}  // namespace ranklane::testing
