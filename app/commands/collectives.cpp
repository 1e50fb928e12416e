#include "app/commands/report.h"
#include "core/report/tables.h"

namespace ranklane::commands {

int collectives(const Options& options) {
    const auto [study, status] = load(options.paths, options);
    const bool estimated = std::ranges::any_of(
        study->clocks, [](const RankClock& clock) { return clock.estimate.has_value(); });
    Report report;
    if (study->listed.empty() && !study->job().empty())
        report.addText("These files record no collectives.\n");
    report.addTable("collectives", "Collectives", collectivesTable(study));
    report.addTable("clock_offsets", estimated ? "Clocks" : "", clocksTable(study));
    report.addProblems(study->job().failed(), study->job().skipped());
    report.print(options);
    return status;
}

}  // namespace ranklane::commands
