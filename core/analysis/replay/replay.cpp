#include "core/analysis/replay/replay.h"

#include "core/base/parallel.h"

namespace ranklane::replay {
namespace {

constexpr Nanos kPending = INT64_MIN;
/// What a dependency that did not bind would have cost, had it been the last.
constexpr Nanos kUsualLag = 2 * kMicrosecond;

class Replayer {
public:
    Replayer(const Graph& graph, const Change& change)
        : graph_(graph),
          change_(change),
          progress_(graph.chains.size()),
          gathered_(graph.meetings.size()) {}

    Replayed run() {
        const auto count = static_cast<std::uint32_t>(graph_.chains.size());
        for (std::uint32_t c = 0; c < count; ++c) {
            made_.ends.emplace_back(graph_.chains[c].tasks.size(), kPending);
            runnable_.push_back(c);
            progress_[c].windowEnds.assign(graph_.pace.windows.size(), kPending);
        }
        for (std::uint32_t c = 0; c < count;) {
            while (!runnable_.empty()) advanceAll();
            if (progress_[c].awaited == kNone) {
                ++c;
                continue;
            }
            ++made_.cycles;
            release(static_cast<std::uint32_t>(&graph_.meetingOf({c, progress_[c].awaited}) -
                                               graph_.meetings.data()));
        }
        measureSteps();
        return std::move(made_);
    }

private:
    struct Arrival {
        std::uint32_t task = 0;
        std::uint32_t meeting = 0;
        Nanos time = 0;
    };
    struct Progress {
        std::uint32_t task = 0;
        std::uint32_t meeting = 0;
        std::uint32_t awaited = kNone;
        std::vector<Arrival> arrivals;  ///< Of which their meetings do not know yet.
        std::vector<Nanos> windowEnds;  ///< The latest end of a task in each.
    };
    struct Gathered {
        Nanos last = -kOpenEnd;
        std::size_t count = 0;
        bool isReleased = false;
    };

    /// Many chains go on side by side, each until it has to wait. Only then do they meet.
    void advanceAll() {
        const std::vector<std::uint32_t> chains = std::exchange(runnable_, {});
        parallelForMany(chains.size(), [&](std::size_t i) { advance(chains[i]); });
        for (const std::uint32_t c : chains) {
            for (const Arrival& each : progress_[c].arrivals) arrive(c, each);
            progress_[c].arrivals.clear();
        }
    }

    void setEnd(TaskRef ref, Nanos end) {
        made_.ends[ref.chain][ref.task] = end;
        const std::int16_t step = graph_.chains[ref.chain].tasks[ref.task].step;
        if (step < 0) return;
        Nanos& last =
            progress_[ref.chain].windowEnds[graph_.windowOfStep[static_cast<std::size_t>(step)]];
        last = std::max(last, end);
    }

    void measureSteps() {
        std::vector<TimeRange> windows;
        for (const WindowPace& each : graph_.pace.windows)
            windows.push_back({each.range.start, each.range.start});
        for (const Progress& each : progress_) {
            for (std::size_t w = 0; w < windows.size(); ++w)
                windows[w].end = std::max(windows[w].end, each.windowEnds[w]);
        }
        Nanos all = 0;
        for (const TimeRange window : windows) all = saturatingSum(all, window.length());
        made_.step = all / static_cast<Nanos>(graph_.stepCount());
        made_.end = windows.back().end;
    }

    Nanos startOf(const Chain& chain, const Task& task, const std::vector<Nanos>& ends) const {
        const std::uint32_t binding = chain.bindingOf(task);
        if (binding == kNone)
            return graph_.isSchedule ? graph_.pace.windows[graph_.windowAt(task.start)].range.start
                                     : task.start;
        Nanos start = -kMaxTime;
        for (const std::uint32_t each : task.after) {
            if (each == kNone) continue;
            const Nanos slack = graph_.isSchedule ? 0 : task.start - chain.tasks[each].end();
            start = std::max(start,
                             ends[each] + (each == binding ? slack : std::min(slack, kUsualLag)));
        }
        return std::min(start, kMaxTime);
    }

    [[gnu::flatten]] void advance(std::uint32_t c) {
        const Chain& chain = graph_.chains[c];
        std::vector<Nanos>& ends = made_.ends[c];
        for (Progress& own = progress_[c]; own.task < chain.tasks.size(); ++own.task) {
            const Task& task = chain.tasks[own.task];
            for (const std::uint32_t each : task.after) {
                if (each != kNone && ends[each] == kPending) return void(own.awaited = each);
            }
            const bool goesOn =
                !task.onGpu && task.after[Task::Queue] != kNone && change_.removes({c, own.task});
            const Nanos start = goesOn ? ends[task.after[Task::Queue]] : startOf(chain, task, ends);
            const std::uint32_t id = task.meets ? chain.meetings[own.meeting++].second : kNone;
            if (id == kNone || leavesEarly(task, id))
                setEnd({c, own.task}, start + change_.applyTo(graph_, {c, own.task},
                                                              static_cast<Nanos>(task.length)));
            if (id != kNone) own.arrivals.push_back({own.task, id, start});
        }
    }

    void arrive(std::uint32_t chain, const Arrival& arrival) {
        Gathered& gathered = gathered_[arrival.meeting];
        gathered.last = std::max(gathered.last, arrival.time);
        if (gathered.isReleased)
            finishSeat({chain, arrival.task}, arrival.time);
        else if (++gathered.count == graph_.meetings[arrival.meeting].seats.size())
            release(arrival.meeting);
    }

    /// One that left before the last came, as a broadcast's root may, is only waited for.
    bool leavesEarly(const Task& task, std::uint32_t meeting) const {
        return !graph_.isSchedule && task.end() < graph_.meetings[meeting].lastArrival;
    }

    void release(std::uint32_t id) {
        gathered_[id].isReleased = true;
        for (const TaskRef seat : graph_.meetings[id].seats) {
            if (seat.task <= progress_[seat.chain].task) finishSeat(seat, gathered_[id].last);
        }
    }

    void finishSeat(TaskRef seat, Nanos from) {
        if (made_.ends[seat.chain][seat.task] == kPending)
            setEnd(seat, from + change_.applyTo(graph_, seat, graph_.ownLength(seat)));
        if (progress_[seat.chain].awaited != seat.task) return;
        progress_[seat.chain].awaited = kNone;
        runnable_.push_back(seat.chain);
    }

    const Graph& graph_;
    const Change& change_;
    std::vector<Progress> progress_;
    std::vector<Gathered> gathered_;
    std::vector<std::uint32_t> runnable_;
    Replayed made_;
};

}  // namespace

Change::Scale& Change::at(const Graph& graph, std::uint32_t chain, std::size_t step,
                          std::uint32_t routine) {
    const std::size_t routines = graph.chains[chain].routines.size();
    scales_.resize(graph.chains.size());
    scales_[chain].resize(graph.stepCount() * routines);
    return scales_[chain][step * routines + routine];
}

void Change::scale(const Graph& graph, std::uint32_t chain,
                   const std::function<double(const Routine&)>& factorOf) {
    for (std::uint32_t r = 0; r < graph.chains[chain].routines.size(); ++r) {
        const auto factor =
            static_cast<float>(factorOf(graph.routines[graph.chains[chain].routines[r]]));
        for (std::size_t step = 0; step < graph.stepCount() && factor != 1; ++step) {
            Scale& own = at(graph, chain, step, r);
            own = {own.factor * factor, own.added * factor};
        }
    }
}

void Change::remove(const Graph& graph, TaskRef ref) {
    removed_.resize(graph.chains.size());
    removed_[ref.chain].resize(graph.chains[ref.chain].tasks.size());
    removed_[ref.chain][ref.task] = true;
}

void Change::include(const Change& other) {
    const auto join = [](auto& own, const auto& more, auto both) {
        own.resize(std::max(own.size(), more.size()));
        for (std::size_t c = 0; c < more.size(); ++c) {
            own[c].resize(std::max(own[c].size(), more[c].size()));
            for (std::size_t i = 0; i < more[c].size(); ++i)
                own[c][i] = both(own[c][i], more[c][i]);
        }
    };
    join(scales_, other.scales_, [](Scale a, Scale b) {
        return Scale{a.factor * b.factor, a.added * b.factor + b.added};
    });
    join(removed_, other.removed_, [](bool a, bool b) { return a || b; });
}

Nanos Change::applyTo(const Graph& graph, TaskRef ref, Nanos length) const {
    const Chain& chain = graph.chains[ref.chain];
    const Task& task = chain.tasks[ref.task];
    if (removes(ref) || (!task.onGpu && graph.routineOf(chain, task).use == Use::Stalled)) return 0;
    if (task.step < 0 || scales_.empty() || scales_[ref.chain].empty()) return length;
    const Scale scale =
        scales_[ref.chain]
               [static_cast<std::size_t>(task.step) * chain.routines.size() + task.routine];
    return static_cast<Nanos>(
        std::min(static_cast<double>(length) * scale.factor + scale.added, 1e17));
}

Change without(const Graph& graph, UseMask uses) {
    Change change;
    for (std::uint32_t c = 0; c < graph.chains.size(); ++c)
        change.scale(graph, c, [&](const Routine& routine) {
            return (maskOfUses(routine.use) & uses) != 0 ? 0 : 1;
        });
    return change;
}

Change withoutTasks(const Graph& graph,
                    const std::function<bool(const Task&, const Routine&)>& isGone) {
    Change change;
    for (std::uint32_t c = 0; c < graph.chains.size(); ++c) {
        const Chain& chain = graph.chains[c];
        for (std::uint32_t i = 0; i < chain.tasks.size(); ++i) {
            if (chain.tasks[i].step >= 0 &&
                isGone(chain.tasks[i], graph.routineOf(chain, chain.tasks[i])))
                change.remove(graph, {c, i});
        }
    }
    return change;
}

Replayed run(const Graph& graph, const Change& change) {
    return Replayer(graph, change).run();
}

}  // namespace ranklane::replay
