#include "core/readers/flight_recorder/liveness.h"

namespace ranklane::recorder {
namespace {

/// Hosts enqueue this far ahead of their GPUs at most, and nobody calls so short a wait a hang.
constexpr Nanos kBriefWait = 2 * kSecond;
constexpr Nanos kWritingTime = kSecond;

/// The watchdog counts a call within 0.1 s of its end. A dump of active entries that lacks one
/// which it has not counted was written in between.
bool isAheadOfWatchdog(std::span<const Entry> entries, const std::vector<ProcessGroup>& groups) {
    if (std::ranges::any_of(entries, [](const Entry& e) { return e.finished() && !e.inBatch; }))
        return false;
    std::vector<const Entry*> oldest(groups.size());
    std::vector<bool> mayReorder(groups.size());
    for (const Entry& entry : entries) {
        if (!entry.finished() && oldest[entry.group] == nullptr) oldest[entry.group] = &entry;
        // Single sends and receives have a stream for each peer, and end in any order.
        if (entry.isP2p && !entry.inBatch) mayReorder[entry.group] = true;
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const auto counted = groups[i].lastCompleted;
        if (!counted || groups[i].runsOnHost || mayReorder[i]) continue;
        const Entry* entry = oldest[i];
        // The status holds whichever of the two counts the last finished call had.
        if (entry == nullptr
                ? counted != groups[i].lastEnqueued.value_or(*counted)
                : counted < entry->number - 1 && counted != entry->seq && counted != entry->p2pSeq)
            return true;
    }
    return false;
}

}  // namespace

bool showsProgress(std::span<const Entry> entries, const std::vector<ProcessGroup>& groups,
                   std::optional<Nanos> written) {
    if (entries.empty()) return isAheadOfWatchdog(entries, groups);
    if (std::ranges::any_of(entries, isOverdue)) return false;
    const Nanos lastEnqueued = entries.back().created.value_or(0);
    // Only the dump itself looks at an entry that is not retired.
    std::optional<Nanos> dumped;
    for (const Entry& entry : entries) {
        if (!entry.retired) dumped = std::max(dumped, entry.noticed);
    }
    if (dumped) return *dumped - lastEnqueued < kBriefWait;
    return (written && TimeRange{lastEnqueued - kWritingTime, lastEnqueued + kWritingTime}.contains(
                           *written)) ||
           isAheadOfWatchdog(entries, groups);
}

bool isOverdue(const Entry& entry) {
    return !entry.finished() && entry.noticed && entry.timeoutMs > 0 &&
           (*entry.noticed - entry.created.value_or(0)) / kMillisecond >= entry.timeoutMs;
}

}  // namespace ranklane::recorder
