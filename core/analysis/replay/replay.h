#pragma once

#include "core/analysis/replay/graph.h"

namespace ranklane::replay {

/// How the lengths of tasks differ from the recording.
class Change {
public:
    struct Scale {
        float factor = 1;
        float added = 0;  ///< In nanoseconds.
    };

    /// Of one chain's routine in one step.
    Scale& at(const Graph& graph, std::uint32_t chain, std::size_t step, std::uint32_t routine);
    /// Multiplies the time of each routine of a chain by `factorOf(Routine)`.
    void scale(const Graph& graph, std::uint32_t chain,
               const std::function<double(const Routine&)>& factorOf);
    /// What is left of `length`, which is the task's own.
    Nanos applyTo(const Graph& graph, TaskRef ref, Nanos length) const;

private:
    std::vector<std::vector<Scale>> scales_;  ///< By chain, if any; then by step and routine.
};

/// All time of these uses, on every rank, is gone.
Change without(const Graph& graph, UseMask uses);

struct Replayed {
    Nanos step = 0;                        ///< The mean.
    std::vector<std::vector<Nanos>> ends;  ///< By chain and task.
    std::int64_t cycles = 0;               ///< Meetings that had to go ahead without somebody.
};

/// Each task starts once all that it depends on has ended. What starts a rank stays where it was.
Replayed run(const Graph& graph, const Change& change);

}  // namespace ranklane::replay
