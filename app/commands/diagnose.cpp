#include <fmt/format.h>

#include "app/commands/report.h"
#include "app/commands/start_qt.h"
#include "core/io/output_file.h"
#include "core/report/finding_text.h"
#include "core/report/input_guard.h"
#include "core/report/tables.h"
#include "core/text/strings.h"
#include "widgets/timeline/ticket_file.h"

namespace ranklane::commands {

int diagnose(const Options& options) {
    const std::optional<TicketFormat> format = ticketFormatOf(options.output);
    if (!format && !options.output.empty())
        throw UsageError(fmt::format("-o {}: the name must end in .md or .html", options.output));
    const auto [study, status] = load(options.paths, options);
    if (format && !study->job().empty()) {
        refuseToOverwrite(study->job(), options.output);
        const auto application = format == TicketFormat::Html ? startQtForPictures() : nullptr;
        writeWholeFile(options.output, renderTicket(study, *format));
    }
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
