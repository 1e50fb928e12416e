#include "core/analysis/periods.h"

#include "core/analysis/overview.h"

namespace ranklane {
namespace {

/// More than a menu can offer.
constexpr std::size_t kMostPeriods = 200;

Period periodOf(const Study& study, Period period, std::span<const GroupRef> parts) {
    bool anyUnfinished = false;
    for (const GroupRef part : parts) {
        const Trace& trace = study.job().trace(part.trace);
        period.view.include(trace.view.shifted(study.shift(part)));
        anyUnfinished = anyUnfinished || trace.unfinishedCount > 0;
    }
    if (period.view.empty()) return period;
    period.view.end += std::max(period.view.length() / 500, kMicrosecond);
    if (anyUnfinished && !period.window)
        period.view.end = std::max(period.view.end, study.openEnd(period.attempt.value_or(0)));
    period.view = period.view.clippedTo(study.view);
    period.overview = overviewOf(study, parts, period.view);
    return period;
}

bool isProfile(const Job& job, GroupRef part) {
    const Trace& trace = job.trace(part.trace);
    return !trace.isDump &&
           (!trace.calls.empty() || (job.group(part).workKinds & maskOf(Kind::Step)) == 0);
}

std::optional<Nanos> timeOfEvidence(const Study& study) {
    if (study.diagnosis.findings.empty()) return std::nullopt;
    const Finding& finding = study.diagnosis.findings.front();
    if (finding.collective != kNone) return study.figures[finding.collective].lastArrival;
    if (finding.trace == kNone) return std::nullopt;
    return study.aligned(finding.trace, finding.lane, finding.range).start;
}

}  // namespace

std::vector<Period> periodsOf(const Study& study) {
    const Job& job = study.job();
    std::vector<Period> periods(1);
    std::vector<GroupRef> all;
    for (AttemptId id = 0; id < job.attempts().size(); ++id) {
        std::vector<GroupRef> own;
        std::map<std::uint32_t, std::vector<GroupRef>> windows;
        for (const Worker& worker : job.workersOf(id)) {
            for (const GroupRef part : worker.captures) {
                own.push_back(part);
                if (isProfile(job, part)) windows[job.windowOf(part)].push_back(part);
            }
        }
        all.insert(all.end(), own.begin(), own.end());
        if (study.loading || job.attempts().size() > kMostPeriods) continue;
        if (job.attempts().size() > 1) periods.push_back(periodOf(study, {id}, own));
        if (windows.size() < 2 || windows.size() > kMostPeriods) continue;
        for (const auto& [window, parts] : windows)
            periods.push_back(periodOf(study, {id, window}, parts));
    }
    periods.erase(std::remove_if(periods.begin() + 1, periods.end(),
                                 [](const Period& each) { return each.view.length() == 0; }),
                  periods.end());
    periods.front() = {.view = study.view, .overview = overviewOf(study, all, study.view)};
    return periods;
}

std::size_t usualPeriod(const Study& study) {
    if (study.clockChoice.lineUpStarts) return 0;
    const std::optional<Nanos> evidence = timeOfEvidence(study);
    std::size_t attempt = 0;
    std::optional<std::size_t> window;
    Nanos recorded = 0;
    for (std::size_t i = 1; i < study.periods.size(); ++i) {
        const Period& period = study.periods[i];
        if (period.attempt != study.diagnosis.attempt) continue;
        if (!period.window) attempt = i;
        if (!period.window) continue;
        recorded += period.view.length();
        if (!window && (!evidence || period.view.contains(*evidence))) window = i;
    }
    return window && recorded < study.periods[attempt].view.length() / 2 ? *window : attempt;
}

std::size_t periodHolding(const Study& study, TimeRange range, std::size_t current) {
    range = range.clippedTo(study.view);
    const auto holds = [&](std::size_t i) {
        return study.periods[i].view.contains(range.start) &&
               study.periods[i].view.contains(range.end);
    };
    if (holds(current)) return current;
    std::size_t best = 0;
    for (std::size_t i = 1; i < study.periods.size(); ++i) {
        if (holds(i) && study.periods[i].view.length() < study.periods[best].view.length())
            best = i;
    }
    return best;
}

}  // namespace ranklane
