#pragma once

#include <QProcess>

#include "core/demo/demo.h"
#include "tests/support/window_fixture.h"

namespace ranklane::testing {

struct Ran {
    int status = 0;
    std::string out;
    std::string errors;

    Json json() const { return Json::parse(out); }
};

/// The real program, with no display, in a folder that holds a simulated job.
class CommandLine {
public:
    CommandLine() {
        demo::writeJob(folder / "job", {.ranks = 4, .steps = 2, .layers = 3, .straggler = 1});
    }

    Ran run(const QString& words, const QStringList& variables = {}) const {
        QProcess process;
        process.setEnvironment(variables + QStringList{"HOME=" + fromPath(folder.path())});
        process.setWorkingDirectory(fromPath(folder.path()));
        process.start(PROGRAM, words.split(u' '));
        REQUIRE(process.waitForFinished(120'000));
        REQUIRE(process.exitStatus() == QProcess::NormalExit);
        return {process.exitCode(), process.readAllStandardOutput().toStdString(),
                process.readAllStandardError().toStdString()};
    }

    TempFolder folder;
};

}  // namespace ranklane::testing
