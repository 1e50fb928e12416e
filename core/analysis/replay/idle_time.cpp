#include "core/analysis/replay/explanation.h"

namespace ranklane::replay {

// The time before each kernel or copy goes to what that was waiting for, in turn.
IdleTime measureIdleTime(const Graph& graph, const Chain& chain) {
    IdleTime idle{.worker = chain.worker,
                  .launchDelay = chain.launchDelay,
                  .deepestQueue = chain.deepestQueue};
    Nanos busyUntil = graph.window.start;
    Nanos computesUntil = graph.window.start;
    for (const Task& task : chain.tasks) {
        const Use use = graph.routineOf(chain, task).use;
        if (!task.onGpu || use == Use::Transfer) continue;
        idle.forCopy += TimeRange{computesUntil, std::min(busyUntil, task.start)}.length();
        const auto take = [&](Nanos until) {
            const TimeRange range{busyUntil, std::min(until, task.start)};
            busyUntil = std::max(busyUntil, range.end);
            return range;
        };
        const auto takeUntilLaunchOf = [&](const Task& work) {
            if (work.after[Task::Launch] == kNone) return;
            const TimeRange wait = take(chain.tasks[work.after[Task::Launch]].end());
            idle.forHost += wait.length();
            if (wait.length() > kLongestLag / 5) idle.hostWaits.push_back(wait);
        };
        for (const Task::Edge edge : {Task::Queue, Task::Cross}) {
            if (task.after.at(edge) == kNone) continue;
            const Task& transfer = chain.tasks[task.after.at(edge)];
            if (chain.bindingOf(transfer) == transfer.after[Task::Launch])
                takeUntilLaunchOf(transfer);
            idle.forCollective += take(transfer.end()).length();
        }
        takeUntilLaunchOf(task);
        const Nanos rest = take(task.start).length();
        (rest <= kLongestLag || task.step < 0 ? idle.betweenKernels : idle.unexplained) += rest;
        busyUntil = std::max(busyUntil, task.end());
        computesUntil = std::max(computesUntil, use == Use::Work ? task.end() : task.start);
    }
    return idle;
}

}  // namespace ranklane::replay
