#include <fmt/format.h>

#include "app/commands/report.h"
#include "core/report/finding_text.h"
#include "core/report/tables.h"
#include "core/text/strings.h"

namespace ranklane::commands {

int diagnose(const Options& options) {
    const auto [study, status] = load(options.paths, options);
    const Diagnosis& diagnosis = study->diagnosis;
    Report report;
    report.addValue("verdict", jsonString(nameOf(diagnosis.verdict)));
    report.addValue("culprit_ranks", fmt::format("[{}]", fmt::join(diagnosis.culprits, ", ")));
    report.addValue("culprit_hosts", jsonList(diagnosis.culpritHosts));
    report.addValue("absent_ranks", fmt::format("[{}]", fmt::join(diagnosis.absent, ", ")));
    report.addTable("findings", "", findingsTable(study));
    report.addProblems(study->job().failed(), study->job().skipped());
    if (!study->job().empty()) {
        report.addText(describeVerdict(*study) + "\n");
        if (const std::string absence = describeAbsence(*study); !absence.empty())
            report.addText(absence + "\n");
        for (const Finding& finding : diagnosis.findings)
            report.addText("\n" + wordFinding(*study, finding).whole() + "\n");
    }
    report.print(options);
    if (status != Done) return status;
    if (diagnosis.verdict == Verdict::Undecided) return Undecided;
    return isFault(diagnosis.verdict) ? FaultFound : Done;
}

}  // namespace ranklane::commands
