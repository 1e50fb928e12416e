#include <fmt/format.h>

#include <QClipboard>
#include <QGuiApplication>

#include "core/report/finding_text.h"
#include "core/text/units.h"
#include "widgets/panels/panel.h"
#include "widgets/panels/rich_text.h"
#include "widgets/tabs/tabs.h"
#include "widgets/text.h"

namespace ranklane {
namespace {

constexpr std::size_t kMostShown = 50;

class FindingsTab : public Panel {
public:
    explicit FindingsTab(Workspace& workspace)
        : Panel(workspace), text_(new RichText("Findings", false)) {
        fillWith(text_);
    }

private:
    void refresh() override {
        const Diagnosis& diagnosis = study().diagnosis;
        Page page;
        if (study().loading)
            page.paragraph("Findings appear when all files have been read.", Page::Tone::Faint);
        else if (diagnosis.verdict == Verdict::Healthy) {
            page.paragraph(fmt::format("No hang, mismatch or straggler in {}.",
                                       countOf(std::ssize(study().listed), "collective")),
                           Page::Tone::Strong);
        }
        for (const Finding& finding :
             std::span(diagnosis.findings).first(std::min(diagnosis.findings.size(), kMostShown))) {
            const auto show = [&owner = workspace(), finding] { owner.showFinding(finding); };
            const FindingText words = wordFinding(study(), finding);
            std::vector<Page::Link> links = {
                {"Copy", [words] { QGuiApplication::clipboard()->setText(qs(words.whole())); }}};
            if (finding.collective != kNone || finding.trace != kNone)
                links.insert(links.begin(), {"Show", show});
            const auto lineUp = [&owner = workspace()] { owner.setClocks({.lineUpStarts = true}); };
            if (finding.kind == FindingKind::UnrelatedJobs && !study().clockChoice.lineUpStarts)
                links.insert(links.begin(), {"Line up their starts", lineUp});
            page.linkedSentence({words.message, show},
                                finding.isAlarm() ? Page::Tone::Alarm : Page::Tone::Plain,
                                std::move(links));
            for (const std::string& line : words.details) page.line(line, Page::Tone::Faint);
        }
        if (diagnosis.findings.size() > kMostShown) {
            page.paragraph(fmt::format("… and {} more, which “ranklane diagnose” lists.",
                                       diagnosis.findings.size() - kMostShown),
                           Page::Tone::Faint);
        }
        if (const std::string absence = describeAbsence(study()); !absence.empty())
            page.paragraph(absence, Page::Tone::Plain);
        text_->show(std::move(page));
    }

    RichText* text_;
};

}  // namespace

QWidget* makeFindingsTab(Workspace& workspace) {
    return new FindingsTab(workspace);
}

}  // namespace ranklane
