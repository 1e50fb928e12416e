#include "widgets/periods_menu.h"

#include <fmt/format.h>

#include <QActionGroup>

#include "core/report/finding_text.h"
#include "core/report/labels.h"
#include "core/text/strings.h"
#include "core/text/units.h"
#include "widgets/text.h"

namespace ranklane {
namespace {

/// "Attempt 1 · 4.20 s · hang, rank 5".
std::string describePeriod(const Study& study, const Period& period) {
    std::string text = titleOf(study.job(), period) + " · " + formatDuration(period.view.length());
    if (!period.attempt || period.window) return text;
    const Job& job = study.job();
    if (job.holdsUnrelatedJobs())
        text += " · " + job.trace(job.attempts()[*period.attempt].traces.front()).fileName();
    const auto fault = std::ranges::find_if(study.diagnosis.findings, [&](const Finding& each) {
        return each.attempt == period.attempt && isFault(each.verdict);
    });
    if (fault == study.diagnosis.findings.end()) return text;
    return fmt::format("{} · {}{}", text, nameOf(fault->verdict),
                       fault->ranks.empty() ? "" : ", " + nameRanks(fault->ranks));
}

}  // namespace

PeriodsMenu::PeriodsMenu(Workspace& workspace, QWidget* parent)
    : QMenu("Atte&mpt or window", parent), workspace_(workspace) {
    const auto follow = [this] { menuAction()->setEnabled(workspace_.study().periods.size() > 1); };
    connect(&workspace, &Workspace::studyChanged, this, follow);
    connect(this, &QMenu::aboutToShow, this, &PeriodsMenu::fill);
    follow();
}

void PeriodsMenu::fill() {
    delete findChild<QActionGroup*>();
    auto* choices = new QActionGroup(this);
    const Study& study = workspace_.study();
    for (std::size_t i = 0; i < study.periods.size(); ++i) {
        QAction* action =
            choices->addAction(qs(describePeriod(study, study.periods[i])).replace(u'&', "&&"));
        action->setCheckable(true);
        action->setChecked(i == workspace_.scene().periodIndex);
        connect(action, &QAction::triggered, this, [this, i] { workspace_.showPeriod(i); });
    }
    addActions(choices->actions());
}

}  // namespace ranklane
