#include <map>

#include "core/analysis/findings/finders.h"
#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

using Used = decltype(MismatchFigures::Side::used);

std::optional<Used> usedIn(const LogEvent& event, FindingKind aspect) {
    if (event.op == Op::Other || event.op == Op::SendRecv || isPointToPoint(event.op))
        return std::nullopt;
    if (aspect == FindingKind::OpMismatch) return event.op;
    if (aspect == FindingKind::DtypeMismatch)
        return event.dtype.empty() ? std::nullopt : std::optional<Used>(event.dtype);
    const bool mayDiffer =
        event.op == Op::AllToAll || event.op == Op::Scatter || event.op == Op::Gather;
    return mayDiffer ? std::nullopt : std::optional<Used>(event.elements);
}

}  // namespace

std::optional<Finding> mismatchAmong(const Job& job, std::span<const Logged* const> lines) {
    using enum FindingKind;
    for (const FindingKind aspect : {OpMismatch, SizeMismatch, DtypeMismatch}) {
        std::map<Used, std::vector<const Logged*>> byUse;
        for (const Logged* line : lines) {
            if (const auto used = usedIn(*line->event, aspect)) byUse[*used].push_back(line);
        }
        if (byUse.size() < 2) continue;
        std::vector<MismatchFigures::Side> sides;
        for (auto& [used, own] : byUse) {
            // Peers repeat a rank's call, but only its own line has its stack.
            std::ranges::stable_partition(
                own, [](const Logged* line) { return line->event->stack != kNone; });
            std::vector<std::optional<int>> members;
            for (const Logged* line : own) members.push_back(line->event->groupRank);
            sortUnique(members);
            sides.push_back({used, ranksOf(own), members.size(), own.front()->ref});
        }
        std::ranges::stable_sort(sides, {}, &MismatchFigures::Side::size);
        Finding finding{.kind = aspect};
        for (const MismatchFigures::Side& side : sides) cite(finding, *byUse[side.used].front());
        const LogEvent& first = job.event(finding.lines.front());
        if (!first.group.empty()) finding.group = first.group;
        finding.seq = first.seq;
        finding.source = job.sourceOf(finding.lines.front());
        takeSides(finding, sides);
        return finding;
    }
    return std::nullopt;
}

std::vector<Finding> findFingerprints(const AttemptView& view) {
    const std::vector<const Logged*> lines = view.unsurvived({EventKind::Fingerprint});
    if (lines.empty()) return {};
    if (auto finding = mismatchAmong(view.job(), lines)) return {std::move(*finding)};
    const Logged& first = earliestOf(lines);
    Finding finding{.kind = FindingKind::UnspecifiedMismatch,
                    .victims = ranksOf(lines),
                    .source = view.job().sourceOf(first.ref),
                    .figures = MismatchFigures()};
    cite(finding, first);
    return {finding};
}

}  // namespace ranklane
