#include <fmt/format.h>

#include "app/commands/report.h"
#include "core/report/tables.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::commands {

int diagnose(const Options& options) {
    const auto [study, status] = load(options.paths, options);
    const Diagnosis& diagnosis = study->diagnosis;
    Report report;
    report.addValue("verdict", jsonString(nameOf(diagnosis.verdict)));
    report.addValue("culprit_ranks", fmt::format("[{}]", fmt::join(diagnosis.culprits, ", ")));
    report.addTable("findings", "", findingsTable(study));
    report.addProblems(study->job().failed(), study->job().skipped());
    if (!study->job().empty()) {
        report.addText(fmt::format(
            "Verdict: {}{}\n", nameOf(diagnosis.verdict),
            diagnosis.culprits.empty() ? "" : ", caused by " + nameRanks(diagnosis.culprits)));
        for (const Finding& finding : diagnosis.findings)
            report.addText("\n" + finding.text() + "\n");
    }
    report.print(options);
    if (status != Done) return status;
    if (diagnosis.verdict == Verdict::Undecided) return Undecided;
    return isFault(diagnosis.verdict) ? FaultFound : Done;
}

}  // namespace ranklane::commands
