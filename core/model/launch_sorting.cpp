#include "core/model/launch_sorting.h"

#include <map>
#include <ranges>

#include "core/base/parallel.h"
#include "core/base/sort_unique.h"
#include "core/model/attempt_sorting.h"
#include "core/model/launch_draft.h"
#include "core/model/launch_names.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

/// No difference of zones explains a longer gap, and no launcher waits so long to restart.
constexpr Nanos kLongestGapInLaunch = 15 * kHour;
/// All that follows from a job's end is written by then, except other hosts' timeouts.
constexpr Nanos kLongestAftermath = 20 * kMinute;
constexpr Nanos kLongestTimeout = 2 * kHour;
/// The hosts of one launch name their folders within this.
constexpr Nanos kLongestStart = 10 * kMinute;
/// Bounds the cost in a folder of thousands of launches.
constexpr std::size_t kMostDraftsTried = 64;

template <class Set>
bool shareAny(const Set& a, const Set& b) {
    const Set& smaller = a.size() < b.size() ? a : b;
    const Set& larger = &smaller == &a ? b : a;
    return std::ranges::any_of(smaller, [&](const auto& each) { return larger.contains(each); });
}

/// False where their ranks or their hosts show that they ran side by side.
bool mayRepeat(const LaunchDraft& a, const LaunchDraft& b) {
    if (!a.ranks.empty() && !b.ranks.empty()) return shareAny(a.ranks, b.ranks);
    return a.hosts.empty() || b.hosts.empty() || shareAny(a.hosts, b.hosts);
}

bool startsAgainAfter(const LaunchDraft& earlier, const LaunchDraft& later) {
    const Nanos gap = later.range.start - earlier.range.end;
    if (gap <= 0 || earlier.hasNumberedAttempts || later.hasNumberedAttempts) return false;
    if (later.stepped.empty()) return earlier.hasEnded && gap > kLongestTimeout;
    return gap > kMinute && (earlier.hasEnded || later.firstStep <= earlier.lastStep);
}

bool areOfOtherLaunches(const LaunchDraft& a, const LaunchDraft& b) {
    if (!a.recording.empty() && !b.recording.empty() && a.recording != b.recording) return true;
    const bool idsDiffer = !a.jobId.empty() && !b.jobId.empty() && a.jobId != b.jobId;
    if (shareAny(a.traces, b.traces) || (idsDiffer && a.hasSchedulersId && b.hasSchedulersId))
        return true;
    if (!a.range.empty() && !b.range.empty()) {
        const Nanos gap = gapBetween(a.range, b.range);
        if (gap > kLongestGapInLaunch) return true;
        if (gap == 0) return idsDiffer && shareAny(a.ranks, b.ranks);
        return mayRepeat(a, b) && (idsDiffer || startsAgainAfter(a, b) || startsAgainAfter(b, a));
    }
    if (a.superseded != b.superseded || gapBetween(a.changed, b.changed) > kLongestGapInLaunch)
        return true;
    if (!a.named.empty() && !b.named.empty()) return gapBetween(a.named, b.named) > kLongestStart;
    // A log's own times may begin long after the launch, but cannot end before it.
    const auto isNamedApart = [](const LaunchDraft& named, const LaunchDraft& timed) {
        if (named.named.empty() || timed.range.start < kEarliestWallClock || timed.range.empty())
            return false;
        return named.named.start > timed.range.end + kLongestGapInLaunch ||
               (named.hasEnded && named.named.end < timed.range.start - 2 * kLongestGapInLaunch);
    };
    return isNamedApart(a, b) || isNamedApart(b, a) || (idsDiffer && mayRepeat(a, b));
}

/// A copy has the time of the copying. Only a log's own times can show that these are no copies.
void keepTrueTimesOfChange(std::vector<LaunchDraft>& drafts, bool hasDatedRecords) {
    bool isAnyDated = hasDatedRecords;
    bool isConfirmed = false;
    for (const LaunchDraft& each : drafts) {
        if (each.range.empty() || each.range.end < kEarliestWallClock) continue;
        isAnyDated = true;
        isConfirmed = isConfirmed || (!each.changed.empty() &&
                                      gapBetween(each.range, each.changed) <= kLongestGapInLaunch);
    }
    for (LaunchDraft& each : drafts) {
        if (isAnyDated && !isConfirmed) each.changed = {};
    }
}

/// The two streams of a program, and the files of one scheduled job, need no times to go together.
std::vector<LaunchDraft> joinByName(std::vector<LaunchDraft> drafts, bool byId) {
    std::vector<LaunchDraft> joined;
    joined.reserve(drafts.size());
    std::map<std::pair<std::string, std::uint32_t>, std::size_t> byKey;
    for (LaunchDraft& draft : drafts) {
        const std::string& name = byId ? draft.jobId : draft.family;
        const auto [entry, isNew] = byKey.try_emplace({name, draft.superseded}, joined.size());
        const bool isApart = !isNew && !byId && !draft.hasNumberedAttempts &&
                             gapBetween(joined[entry->second].range, draft.range) > kLongestPause;
        if (isNew || name.empty() || isApart)
            joined.push_back(std::move(draft));
        else
            joined[entry->second].add(draft);
    }
    return joined;
}

std::optional<Nanos> timeOf(const LaunchDraft& draft) {
    for (const TimeRange each : {draft.range, draft.named, draft.changed}) {
        if (!each.empty()) return each.start;
    }
    return std::nullopt;
}

/// One with no time follows the job with the next lower id. With no id either, it is the latest.
void putInOrder(std::vector<LaunchDraft>& drafts) {
    const auto isEarlier = [](const LaunchDraft& a, const LaunchDraft& b) {
        return a.jobId != b.jobId ? naturalLess(a.jobId, b.jobId) : a.superseded > b.superseded;
    };
    if (!std::ranges::is_sorted(drafts, isEarlier)) std::ranges::stable_sort(drafts, isEarlier);
    // Ids count up, and a time in a name or on a disk says less than they do.
    const bool goesById =
        std::ranges::none_of(drafts, [](const LaunchDraft& each) { return each.jobId.empty(); }) &&
        std::ranges::any_of(drafts, [](const LaunchDraft& each) { return each.range.empty(); });
    if (goesById) return;
    std::vector<std::pair<Nanos, LaunchDraft*>> timed;
    Nanos last = -kOpenEnd;
    for (LaunchDraft& draft : drafts) {
        const std::optional<Nanos> own = timeOf(draft);
        if (own && !draft.jobId.empty()) last = *own;
        timed.emplace_back(own.value_or(draft.jobId.empty() ? kOpenEnd : last), &draft);
    }
    // Whatever their times say, the launches of one file keep its order.
    std::ranges::stable_sort(timed, std::greater(),
                             [](const auto& each) { return each.second->superseded; });
    std::map<std::uint32_t, Nanos> nextInFile;
    for (auto& [time, draft] : timed | std::views::reverse) {
        for (const std::uint32_t trace : draft->traces)
            time = std::min(time, nextInFile.try_emplace(trace, time).first->second);
        for (const std::uint32_t trace : draft->traces) nextInFile[trace] = time;
    }
    std::ranges::stable_sort(timed, {}, &std::pair<Nanos, LaunchDraft*>::first);
    std::vector<LaunchDraft> ordered;
    ordered.reserve(timed.size());
    for (const auto& [time, draft] : timed) ordered.push_back(std::move(*draft));
    drafts = std::move(ordered);
}

std::vector<LaunchDraft> joinLogs(std::vector<LaunchDraft> drafts) {
    drafts = joinByName(joinByName(std::move(drafts), false), true);
    putInOrder(drafts);
    std::vector<LaunchDraft> launches;
    // From the latest back, so that a file which would fit several joins the latest.
    for (LaunchDraft& draft : drafts | std::views::reverse) {
        const std::span tried =
            std::span(launches).last(std::min(launches.size(), kMostDraftsTried));
        LaunchDraft* best = nullptr;
        for (LaunchDraft& each : tried) {
            if (!areOfOtherLaunches(each, draft) &&
                (best == nullptr ||
                 gapBetween(each.range, draft.range) < gapBetween(best->range, draft.range)))
                best = &each;
        }
        if (best == nullptr)
            launches.push_back(std::move(draft));
        else
            best->add(draft);
    }
    std::ranges::reverse(launches);
    putInOrder(launches);
    return launches;
}

bool mayHaveLeft(const LaunchDraft& launch, TimeRange record) {
    const Nanos gap = gapBetween(launch.range, record);
    const bool isTimedWell = launch.isZoneKnown && !launch.stepped.empty();
    if (record.start > launch.range.end && launch.hasEnded)
        return gap <= (launch.isZoneKnown ? kLongestAftermath : kLongestGapInLaunch);
    // Where the log's times are few, the launch may have run long before and after them.
    if (launch.stepped.empty()) return gap <= kLongestPause;
    return gap <=
           (isTimedWell && record.end < launch.range.start ? kLongestTimeout : kLongestGapInLaunch);
}

/// A launch with no times is taken to be that of the record only if no later launch has any.
LaunchDraft* launchThatLeft(std::vector<LaunchDraft>& launches, TimeRange record) {
    LaunchDraft* best = nullptr;
    for (LaunchDraft& each : launches) {
        if (!each.range.empty() && mayHaveLeft(each, record) &&
            (best == nullptr || gapBetween(each.range, record) <= gapBetween(best->range, record)))
            best = &each;
    }
    if (launches.empty() || !launches.back().range.empty() ||
        (best != nullptr && gapBetween(best->range, record) <= kLongestAftermath))
        return best;
    const LaunchDraft& last = launches.back();
    const bool isOlder =
        gapBetween(last.changed, record) > kLongestGapInLaunch && last.changed.end < record.start;
    const bool isNamedApart = !last.named.empty() && record.start >= kEarliestWallClock &&
                              (last.named.start > record.end + kLongestGapInLaunch ||
                               last.named.end < record.start - 2 * kLongestGapInLaunch);
    return isOlder || isNamedApart ? best : &launches.back();
}

void addRecords(std::vector<LaunchDraft> records, std::vector<LaunchDraft>& launches) {
    sortIfNeeded(records, [](const LaunchDraft& each) { return each.range.start; });
    std::vector<LaunchDraft> own;
    for (LaunchDraft& record : records) {
        if (LaunchDraft* launch = launchThatLeft(launches, record.range)) {
            launch->parts.push_back(record.parts.front());
        } else if (!own.empty() &&
                   (gapBetween(own.back().range, record.range) <= kLongestGapInLaunch ||
                    (gapBetween(own.back().range, record.range) <= kLongestPause &&
                     (shareAny(own.back().pids, record.pids) || record.hasNumberedAttempts)))) {
            own.back().add(record);
        } else {
            own.push_back(std::move(record));
        }
    }
    for (LaunchDraft& each : own) {
        const auto later = std::ranges::find_if(
            launches, [&](const LaunchDraft& other) { return timeOf(other) > each.range.end; });
        launches.insert(later, std::move(each));
    }
}

}  // namespace

SortedLaunches sortIntoLaunches(std::span<const std::shared_ptr<const Trace>> traces,
                                std::span<const Dating> datings) {
    std::vector<LaunchDraft> logs;
    std::vector<LaunchDraft> records;
    std::vector<std::uint32_t> recorded;
    const auto addRecord = [&](std::uint32_t t) {
        if (traces[t]->pages.empty() && datings[t].hasDatedSlices && !traces[t]->view.empty())
            records.push_back(draftOfRecord(*traces[t], t, datings[t]));
    };
    std::vector<std::vector<LaunchDraft>> ofLogs(traces.size());
    parallelForMany(traces.size(), [&](std::size_t t) {
        const Trace& trace = *traces[t];
        if (!trace.pages.empty() && trace.format != "stacks" && !trace.isKernelLog())
            ofLogs[t] = draftsOfLog(trace, static_cast<std::uint32_t>(t), datings[t]);
    });
    for (std::uint32_t t = 0; t < traces.size(); ++t) {
        if (!ofLogs[t].empty())
            std::ranges::move(std::exchange(ofLogs[t], {}), std::back_inserter(logs));
        else if (!recordingOf(traces[t]->originalPath()).empty())
            recorded.push_back(t);
        else
            addRecord(t);
    }
    keepTrueTimesOfChange(logs, !records.empty());
    std::vector<LaunchDraft> drafts = joinLogs(std::move(logs));
    for (const std::uint32_t t : recorded) {
        const auto own =
            std::ranges::find(drafts.rbegin(), drafts.rend(),
                              recordingOf(traces[t]->originalPath()), &LaunchDraft::recording);
        if (own == drafts.rend())
            addRecord(t);
        else
            own->parts.push_back({t});
    }
    addRecords(std::move(records), drafts);
    if (drafts.empty()) drafts.emplace_back();

    SortedLaunches sorted{.ofSections = std::vector<std::vector<LaunchId>>(traces.size())};
    for (LaunchDraft& draft : drafts) {
        JobLaunch launch{.jobId = draft.jobId,
                         .lastStep = draft.lastStep,
                         .hasLog = draft.hasLog,
                         .firstStep = draft.firstStep,
                         .plannedSteps = draft.plannedSteps,
                         .stride = draft.stride,
                         .lostHardware = draft.lostHardware,
                         .hasFinished = draft.hasFinished};
        if (draft.range.start >= kEarliestWallClock) launch.range = draft.range;
        for (const auto [trace, first, count] : draft.parts) {
            std::vector<LaunchId>& own = sorted.ofSections[trace];
            own.resize(std::max<std::size_t>(own.size(), first + count));
            std::fill_n(own.begin() + first, count, static_cast<LaunchId>(sorted.launches.size()));
            launch.paths.push_back(traces[trace]->path);
        }
        sorted.launches.push_back(std::move(launch));
    }
    return sorted;
}

}  // namespace ranklane
