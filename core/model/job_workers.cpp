#include <fmt/format.h>

#include <set>

#include "core/base/parallel.h"
#include "core/base/sort_unique.h"
#include "core/model/attempt_sorting.h"
#include "core/model/job.h"

namespace ranklane {
namespace {

/// Of two dumps with the same last entry, the later has more of them finished.
auto placeInWorker(const Capture& capture) {
    const Trace& trace = *capture.trace;
    const bool isDump = capture.type == Capture::Type::Dump;
    const Nanos lastCall = trace.calls.empty() ? -kOpenEnd : trace.calls.back().start;
    return std::tuple(capture.type, isDump ? lastCall : capture.range.start, !trace.cutOff,
                      isDump ? -trace.unfinishedCount : 0, capture.ref);
}

std::optional<std::int64_t> countInWorld(const Trace& dump) {
    const auto world = std::ranges::find_if(dump.processGroups, &ProcessGroup::isDefault);
    return world == dump.processGroups.end() ? std::nullopt : world->lastEnqueued;
}

/// A dump of active entries may hold none, and then only its status tells how late it was taken.
void placeEmptyDump(Worker& worker, const Captures& captures) {
    const auto traceOf = [&](GroupRef ref) { return captures[ref.trace][ref.group].trace; };
    const auto empty = std::ranges::find_if(worker.captures, [&](GroupRef ref) {
        return traceOf(ref)->isDump && traceOf(ref)->calls.empty() &&
               countInWorld(*traceOf(ref)) > countInWorld(*traceOf(worker.captures.back()));
    });
    if (empty != worker.captures.end()) std::rotate(empty, empty + 1, worker.captures.end());
}

void describeWorker(Worker& worker, const Captures& captures) {
    std::set<int> gpus;
    for (const GroupRef ref : worker.captures) {
        const Capture& capture = captures[ref.trace][ref.group];
        if (worker.host.empty()) worker.host = capture.trace->host;
        if (!worker.pid) worker.pid = capture.pid;
        if (capture.type == Capture::Type::Dump) worker.dump = ref;
        for (const ProcessId id : capture.group().processes) {
            const Process& process = capture.trace->processes[id];
            if (process.isGpu && process.device) gpus.insert(*process.device);
        }
    }
    if (gpus.size() == 1) worker.gpu = *gpus.begin();
}

}  // namespace

void Job::assignRanks(const Captures& captures) {
    std::map<int, JobRank> known;
    std::map<std::string, int> titleUses;
    std::map<std::string, int> keyUses;
    const auto numbered = [](std::map<std::string, int>& uses, const std::string& text) {
        const int use = ++uses[text];
        return use == 1 ? text : fmt::format("{} ({})", text, use);
    };
    std::vector<JobRank> unknown;
    for (const std::vector<Capture>& ofFile : captures) {
        places_.emplace_back(ofFile.size());
        for (const Capture& capture : ofFile) {
            const LaneGroup& own = capture.group();
            if (own.rank) {
                const std::string title = fmt::format("Rank {}", *own.rank);
                known.try_emplace(known.end(), *own.rank, JobRank{own.rank, title, title})
                    ->second.parts.push_back(capture.ref);
                continue;
            }
            const std::string name = own.owner.empty() ? capture.trace->fileName() : own.owner;
            std::string title = numbered(titleUses, name);
            const std::string& host = capture.trace->host;
            if (!own.owner.empty() && traces_.size() > 1 &&
                (host.empty() || !own.owner.starts_with(host)))
                title += " · " + capture.trace->fileName();
            unknown.push_back({.title = std::move(title),
                               .key = numbered(keyUses, name + " #" + fingerprintOf(capture)),
                               .parts = {capture.ref}});
        }
    }
    ranks_.reserve(known.size() + unknown.size());
    for (auto& [number, rank] : known) ranks_.push_back(std::move(rank));
    std::ranges::move(unknown, std::back_inserter(ranks_));
    for (RankSlot slot = 0; slot < ranks_.size(); ++slot) {
        for (const GroupRef part : std::exchange(ranks_[slot].parts, {}))
            places_[part.trace][part.group].slot = slot;
    }
}

void Job::addAttempt(SortedAttempt sorted, LaunchId launch) {
    const auto id = static_cast<AttemptId>(attempts_.size());
    Attempt attempt{sorted.number.value_or(0), sorted.range, sorted.worldSize,
                    static_cast<WorkerId>(workers_.size())};
    attempt.launch = launch;
    sortIfNeeded(sorted.captures, [&](const Capture* capture) {
        return std::pair(slotOf(capture->ref), placeInWorker(*capture));
    });
    std::vector<std::pair<WorkerId, const Capture*>> profiles;
    for (const Capture* capture : sorted.captures) {
        Place& place = places_[capture->ref.trace][capture->ref.group];
        if (attempt.workerCount == 0 || workers_.back().slot != place.slot) {
            ranks_[place.slot].workers.push_back(attempt.firstWorker + attempt.workerCount++);
            workers_.push_back({place.slot, id});
        }
        place.worker = ranks_[place.slot].workers.back();
        workers_.back().captures.push_back(capture->ref);
        ranks_[place.slot].parts.push_back(capture->ref);
        attempt.traces.push_back(capture->ref.trace);
        if (capture->section < capture->trace->sections.size())
            attempt.sections.push_back(&capture->trace->sections[capture->section]);
        if (capture->type == Capture::Type::Profile) profiles.emplace_back(place.worker, capture);
    }
    const std::vector<std::uint32_t> windows = numberWindows(profiles);
    for (std::size_t i = 0; i < windows.size(); ++i)
        places_[profiles[i].second->ref.trace][profiles[i].second->ref.group].window = windows[i];
    sortUnique(attempt.traces);
    sortUnique(attempt.sections);
    attempts_.push_back(std::move(attempt));
}

void Job::assignAttempts(const Captures& captures,
                         const std::vector<std::vector<LaunchId>>& launches) {
    std::map<LaunchId, std::vector<const Capture*>> byLaunch;
    for (const std::vector<Capture>& ofFile : captures) {
        for (const Capture& capture : ofFile) {
            const std::vector<LaunchId>& own = launches[capture.ref.trace];
            byLaunch[own.empty() ? launch_
                                 : own[std::min<std::size_t>(capture.section, own.size() - 1)]]
                .push_back(&capture);
        }
    }
    for (const auto& [launch, own] : byLaunch) {
        for (SortedAttempt& sorted : sortIntoAttempts(own)) addAttempt(std::move(sorted), launch);
    }
    for (std::size_t i = 0; i < attempts_.size() && byLaunch.size() > 1; ++i)
        attempts_[i].number = static_cast<int>(i);
    for (Worker& worker : workers_) {
        placeEmptyDump(worker, captures);
        describeWorker(worker, captures);
        supersedeDumps(worker);
    }
    workerKeys_.resize(workers_.size());
    parallelForMany(workers_.size(), [&](std::size_t id) {
        const GroupRef first = workers_[id].captures.front();
        workerKeys_[id] = fmt::format("{} @{}", ranks_[workers_[id].slot].key,
                                      fingerprintOf(captures[first.trace][first.group]));
    });
    // A profile says more than a dump, so it comes first.
    for (JobRank& rank : ranks_)
        sortIfNeeded(rank.parts, [&](GroupRef ref) { return trace(ref.trace).isDump; });
    if (attempts_.size() > 1) {
        notes_.add("several-attempts",
                   "The files seem to be from several starts of the job, by their folders, times, "
                   "processes or sequence numbers. Each attempt is judged by itself.",
                   {}, std::ssize(attempts_));
    }
}

void Job::supersedeDumps(const Worker& worker) {
    Nanos firstOfLater = kOpenEnd;
    for (auto ref = worker.captures.rbegin(); ref != worker.captures.rend(); ++ref) {
        const Trace& dump = trace(ref->trace);
        if (!dump.isDump) break;
        if (*ref != worker.dump) {
            places_[ref->trace][ref->group].supersededFrom = firstOfLater;
            notes_.add("dump-superseded",
                       "A rank was dumped again later. Of its earlier dump, only finished calls "
                       "that the later no longer holds are counted.",
                       dump.fileName());
        }
        if (!dump.calls.empty()) firstOfLater = std::min(firstOfLater, dump.calls.front().start);
    }
}

bool Job::isSuperseded(GroupRef part, Nanos start, bool unfinished) const {
    const std::optional<Nanos> from = placeOf(part).supersededFrom;
    return from && (unfinished || start >= *from);
}

std::optional<WorkerId> Job::workerOfRank(int number, AttemptId attempt) const {
    const auto slot = slotOfRank(number);
    if (!slot) return std::nullopt;
    const std::vector<WorkerId>& own = ranks_[*slot].workers;
    const auto found = std::ranges::lower_bound(own, attempts_[attempt].firstWorker);
    return found != own.end() && workers_[*found].attempt == attempt ? std::optional(*found)
                                                                     : std::nullopt;
}

int Job::leastWorldSize(AttemptId attempt) const {
    const std::vector<int> known = rankNumbers(attempt);
    return std::max(attempts_[attempt].worldSize.value_or(0), known.empty() ? 0 : known.back() + 1);
}

std::vector<int> Job::rankNumbers(AttemptId attempt) const {
    std::vector<int> numbers;
    for (const Worker& worker : workersOf(attempt)) {
        if (const auto number = ranks_[worker.slot].number) numbers.push_back(*number);
    }
    return numbers;
}

}  // namespace ranklane
