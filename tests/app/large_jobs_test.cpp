#include "core/demo/demo.h"
#include "tests/support/command_line.h"

namespace ranklane::testing {

TEST_CASE_METHOD(CommandLine, "A job that outgrows its budget is refused with what it needs") {
    // A launcher's lines are events, which cannot leave memory.
    const QString command = GENERATE(as<QString>(), "diagnose", "watch", "index -o indexed");
    CAPTURE(command.toStdString());
    std::string log;
    for (int host = 0; host < 100; ++host) {
        for (int pid = 1; pid <= 2000; ++pid)
            log += fmt::format(
                "W1103 03:21:09.000000 {} torch/distributed/elastic/multiprocessing/api.py:900] "
                "Sending process {} closing signal SIGTERM\n",
                host, pid);
        // `index` holds only the files that it is at.
        if (host == 99 || !command.startsWith("index"))
            folder.write(fmt::format("large/{}.log", host), std::exchange(log, {}));
    }
    const Ran refused = run(command + " large --memory 16M");
    CHECK(refused.status == 2);
    CHECK(refused.out.empty());
    CHECK_THAT(refused.errors, ContainsSubstring("do not fit in the memory budget"));
    CHECK_THAT(refused.errors, ContainsSubstring("Pass --memory "));
}

TEST_CASE_METHOD(CommandLine, "A verdict is the same whether or not each step is drawn") {
    const QString fault = GENERATE(as<QString>(), "long-run", "gpu-fault", "time-limit");
    REQUIRE(run("demo --ranks 16 -o run --fault " + fault).status == 0);
    // With a report to write, diagnose draws them.
    const Json drawn = run("diagnose run --json -o report.md").json();
    CHECK(run("diagnose run --json").json() == drawn);

    // An index has each step drawn, and is still known for a copy of its source.
    REQUIRE(run("index run -o indexed").status == 0);
    CHECK(run("diagnose run indexed --json").json()["findings"].size() == drawn["findings"].size());
    CHECK(run("history run indexed --json").json()["time"] ==
          run("history indexed --json").json()["time"]);
}

}  // namespace ranklane::testing
