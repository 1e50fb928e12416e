#include "app/commands/report.h"
#include "core/report/labels.h"
#include "core/report/tables.h"
#include "core/text/strings.h"

namespace ranklane::commands {

int compare(const Options& options) {
    const Loaded before = load({options.paths.front()}, options);
    const Loaded after = load({options.paths.back()}, options);
    const Job both = combine(before.study->job(), after.study->job());
    const bool comparable = !before.study->job().empty() && !after.study->job().empty();
    Comparison comparison = comparable ? compareRuns(*before.study, *after.study) : Comparison();

    const std::string basis = basisOf(comparison);

    Report report;
    if (comparable && comparison.changes.empty())
        report.addText("The two runs record nothing that can be compared.\n");
    report.addValue("basis", comparable ? jsonString(basis) : "null");
    report.addTable("changes",
                    "Changes; GPU and kernel times are " + basis + ", and counts are over all GPUs",
                    changesTable(std::move(comparison.changes)), 40);
    if (comparison.dependsOnLength) report.addText("\n" + std::string(kLengthCaution) + "\n");
    report.addProblems(both.failed(), both.skipped());
    report.print(options);
    return std::max(before.status, after.status);
}

}  // namespace ranklane::commands
