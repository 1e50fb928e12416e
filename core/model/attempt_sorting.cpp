#include "core/model/attempt_sorting.h"

#include <numeric>
#include <set>

#include "core/base/sort_unique.h"

namespace ranklane {
namespace {

/// More than hosts' clocks differ by, and less than a restart takes.
constexpr Nanos kShortestRestart = 10 * kSecond;
/// Bounds the cost where thousands of files claim one rank.
constexpr std::size_t kMostAttemptsTried = 64;

/// Captures that can be of one attempt. Comparing and adding cost the size of the draft that comes.
struct AttemptDraft : SortedAttempt {
    TimeRange dumped;
    bool showsFailure = false;
    bool isOfKernel = false;
    std::set<std::string_view> folders;
    /// The earliest and the latest of each rank and series.
    std::map<std::pair<int, std::string_view>, std::pair<const Capture*, const Capture*>> ends;
    std::map<Capture::Counter, Capture::Count> counts;

    void add(const Capture& capture) {
        captures.push_back(&capture);
        number = std::max(number, capture.attemptNumber);
        worldSize = std::max(worldSize, capture.trace->worldSize);
        folders.insert(capture.folder);
        showsFailure = showsFailure || capture.showsFailure;
        if (const auto rank = capture.group().rank) {
            // Ranks mostly come in order.
            auto& [first, last] =
                ends.try_emplace(ends.end(), {*rank, capture.series()}, &capture, &capture)->second;
            if (capture.range.end < first->range.end) first = &capture;
            if (capture.range.end >= last->range.end) last = &capture;
        }
        if (capture.type == Capture::Type::Dump) dumped.include(capture.range);
        for (const auto& [counter, own] : capture.counts) {
            Capture::Count& all = counts[counter];
            all.lowest = std::min(all.lowest, own.lowest);
            all.highestFinished = std::max(all.highestFinished, own.highestFinished);
        }
    }

    void add(const AttemptDraft& other) {
        for (const Capture* capture : other.captures) add(*capture);
        range.include(other.range);
    }

    /// Whether the later dumps make calls again that the earlier had long finished. Sends are
    /// counted by each rank for itself, so they prove nothing.
    bool isRedoneBy(const AttemptDraft& later) const {
        // A shorter gap is within what hosts' clocks usually differ by.
        constexpr Nanos kShortestGap = 200 * kMillisecond;
        if (dumped.empty() || later.dumped.empty()) return false;
        const Nanos gap = later.dumped.start - dumped.end;
        if (gap <= kShortestGap) return false;
        const bool endFarApart = later.dumped.end - dumped.end > kShortestRestart;
        return std::ranges::any_of(later.counts, [&](const auto& each) {
            const auto own = counts.find(each.first);
            if (std::get<bool>(each.first) || own == counts.end()) return false;
            const std::int64_t finished = own->second.highestFinished;
            if (gap > kShortestRestart) return each.second.lowest <= finished;
            // A wrong clock explains a short gap too, but not that the runs end differently.
            return each.second.lowest < finished &&
                   (endFarApart || each.second.highestFinished != finished);
        });
    }

    bool admits(const AttemptDraft& other) const {
        if (number && other.number && number != other.number) return false;
        if (worldSize && other.worldSize && worldSize != other.worldSize) return false;
        if (gapBetween(range, other.range) > kLongestPause) return false;
        if (isRedoneBy(other) || other.isRedoneBy(*this)) return false;
        return std::ranges::none_of(other.ends, [&](const auto& each) {
            const auto own = ends.find(each.first);
            return own != ends.end() && contradict(*own->second.second, *each.second.first);
        });
    }

    bool sharesFolderWith(const AttemptDraft& other) const {
        return std::ranges::any_of(other.folders,
                                   [&](std::string_view each) { return folders.contains(each); });
    }
};

std::span<AttemptDraft> latestOf(std::vector<AttemptDraft>& drafts) {
    return std::span(drafts).last(std::min(drafts.size(), kMostAttemptsTried));
}

void placeFirstFit(std::vector<AttemptDraft>& drafts, AttemptDraft draft) {
    for (AttemptDraft& each : latestOf(drafts)) {
        if (each.admits(draft)) return each.add(draft);
    }
    drafts.push_back(std::move(draft));
}

/// Files of one folder come together first, so that none fills a gap in another folder's job.
std::vector<AttemptDraft> layersOf(std::span<AttemptDraft> episode) {
    std::ranges::sort(episode, {},
                      [](const AttemptDraft& unit) { return unit.captures.front()->ref; });
    std::map<std::string_view, std::vector<AttemptDraft>> byFolder;
    for (AttemptDraft& unit : episode) {
        std::vector<AttemptDraft>& own = byFolder[unit.captures.front()->folder];
        placeFirstFit(own, std::move(unit));
    }
    std::vector<AttemptDraft> layers;
    for (auto& [folder, drafts] : byFolder) {
        for (AttemptDraft& draft : drafts) placeFirstFit(layers, std::move(draft));
    }
    return layers;
}

std::vector<AttemptDraft> joinEpisodes(std::vector<AttemptDraft> units) {
    sortIfNeeded(units, [](const AttemptDraft& unit) { return unit.range.start; });
    std::vector<AttemptDraft> attempts;
    std::vector<std::size_t> open;  // Those that the episode before is part of.
    for (auto first = units.begin(); first != units.end();) {
        auto last = first;
        for (Nanos end = first->range.end; last != units.end() && last->range.start <= end; ++last)
            end = std::max(end, last->range.end);
        std::vector<std::size_t> continued;
        for (AttemptDraft& layer : layersOf({first, last})) {
            std::ranges::stable_partition(
                open, [&](std::size_t i) { return attempts[i].sharesFolderWith(layer); });
            const auto fit = std::ranges::find_if(
                open, [&](std::size_t i) { return attempts[i].admits(layer); });
            if (fit == open.end()) {
                continued.push_back(attempts.size());
                attempts.push_back(std::move(layer));
            } else {
                continued.push_back(*fit);
                attempts[*fit].add(layer);
                open.erase(fit);
            }
        }
        continued.resize(std::min(continued.size(), kMostAttemptsTried));
        open = std::move(continued);
        first = last;
    }
    return attempts;
}

/// Of those that fit: one of the same number, then of the same folder, then the latest that had
/// begun when the file ends. With no times to go by, a failure goes where others tell of one.
void joinByFolderAndTime(std::vector<AttemptDraft>& attempts, AttemptDraft unit) {
    const auto closeness = [&](const AttemptDraft& attempt) {
        const bool hadBegun = unit.range.empty() || attempt.range.start <= unit.range.end;
        return std::tuple(unit.number && attempt.number == unit.number,
                          attempt.sharesFolderWith(unit), hadBegun,
                          (unit.range.start < kEarliestWallClock || unit.range.empty() ||
                           attempt.range.empty()) &&
                              unit.showsFailure && attempt.showsFailure,
                          hadBegun ? attempt.range.start : -attempt.range.start, attempt.number);
    };
    AttemptDraft* best = nullptr;
    for (AttemptDraft& attempt : latestOf(attempts)) {
        // A start that a log shows to be over did not leave the files that came after it.
        const bool isLater = unit.number && !attempt.number &&
                             attempt.range.start > unit.range.end &&
                             gapBetween(attempt.range, unit.range) > kShortestRestart;
        if ((unit.isOfKernel || (!isLater && attempt.admits(unit))) &&
            (best == nullptr || closeness(attempt) > closeness(*best)))
            best = &attempt;
    }
    if (best == nullptr) return attempts.push_back(std::move(unit));
    // A log may run through several attempts, and so says little about when one of them ran.
    if (!best->range.empty() && attempts.size() > 1 && !unit.number) unit.range = {};
    if (unit.isOfKernel && !best->isOfKernel) unit.range = {};
    best->add(unit);
}

}  // namespace

std::vector<SortedAttempt> sortIntoAttempts(std::span<const Capture* const> captures) {
    const bool anyWallClock = std::ranges::any_of(captures, [](const Capture* each) {
        return !each->range.empty() && each->range.start >= kEarliestWallClock;
    });
    std::vector<AttemptDraft> timed;
    std::vector<AttemptDraft> others;
    for (auto next = captures.begin(); next != captures.end();) {
        // What one file holds of one owner stays together.
        std::map<std::string_view, AttemptDraft> units;
        const bool isOfKernel = (*next)->trace->isKernelLog();
        for (const Trace* file = (*next)->trace; next != captures.end() && (*next)->trace == file;
             ++next) {
            const Capture& capture = **next;
            AttemptDraft& unit = units[capture.group().owner];
            unit.add(capture);
            if (!anyWallClock || capture.range.start >= kEarliestWallClock)
                unit.range.include(capture.range);
        }
        for (auto& [owner, unit] : units) {
            unit.isOfKernel = isOfKernel;
            const bool isLog = unit.captures.front()->type == Capture::Type::Log;
            (isLog || unit.range.empty() ? others : timed).push_back(std::move(unit));
        }
    }
    std::vector<AttemptDraft> drafts = joinEpisodes(std::move(timed));
    // The kernel's log goes on through all attempts, so it comes last and makes none.
    sortIfNeeded(others,
                 [](const AttemptDraft& unit) { return std::pair(unit.isOfKernel, !unit.number); });
    for (AttemptDraft& unit : others) joinByFolderAndTime(drafts, std::move(unit));

    std::vector<SortedAttempt> attempts;
    attempts.reserve(drafts.size());
    for (SortedAttempt& draft : drafts) attempts.push_back(std::move(draft));
    std::set<std::optional<int>> numbers;
    const bool numbered = std::ranges::all_of(attempts, [&](const SortedAttempt& each) {
        return each.number && numbers.insert(each.number).second;
    });
    std::ranges::stable_sort(attempts, {}, [&](const SortedAttempt& each) {
        return std::pair(numbered ? each.number : 0,
                         each.range.empty() ? -kOpenEnd : each.range.start);
    });
    for (std::size_t i = 0; i < attempts.size() && !numbered; ++i)
        attempts[i].number = static_cast<int>(i);
    return attempts;
}

std::vector<std::uint32_t> numberWindows(
    const std::vector<std::pair<WorkerId, const Capture*>>& profiles) {
    using Series = std::pair<WorkerId, std::string_view>;
    const auto seriesOf = [&](std::size_t i) {
        return Series(profiles[i].first, profiles[i].second->series());
    };
    std::map<Series, std::uint32_t> counts;
    std::vector<std::uint32_t> windows;
    std::set<std::pair<std::uint32_t, std::int64_t>> firstSteps;
    for (std::size_t i = 0; i < profiles.size(); ++i) {
        windows.push_back(counts[seriesOf(i)]++);
        const Step* step = profiles[i].second->firstStep;
        firstSteps.emplace(windows.back(), step != nullptr ? step->number : -1);
    }
    // Where all ranks kept one schedule, counting is right whatever their clocks say.
    const std::uint32_t most = windows.empty() ? 0 : std::ranges::max(windows) + 1;
    if (profiles.size() == most * counts.size() && firstSteps.size() == most) return windows;

    std::vector<std::size_t> byStart(profiles.size());
    std::iota(byStart.begin(), byStart.end(), 0);
    std::ranges::stable_sort(byStart, {},
                             [&](std::size_t i) { return profiles[i].second->range.start; });
    std::set<Series> inWindow;
    std::uint32_t window = 0;
    Nanos end = -kOpenEnd;
    std::optional<std::int64_t> lastStep;
    for (const std::size_t i : byStart) {
        const Capture& capture = *profiles[i].second;
        const TimeRange range = capture.range;
        // With one window a rank, a gap in time alone may be a clock's.
        const bool hasLaterSteps =
            lastStep && capture.firstStep != nullptr && capture.firstStep->number > lastStep;
        if (!inWindow.empty() && ((range.start > end && (most > 1 || hasLaterSteps)) ||
                                  inWindow.contains(seriesOf(i)))) {
            ++window;
            inWindow.clear();
        }
        if (capture.lastStep != nullptr)
            lastStep = std::max(lastStep.value_or(INT64_MIN), capture.lastStep->number);
        inWindow.insert(seriesOf(i));
        end = std::max(end, range.end);
        windows[i] = window;
    }
    return windows;
}

}  // namespace ranklane
