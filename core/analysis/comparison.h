#pragma once

#include "core/analysis/study.h"
#include "core/base/errors.h"

namespace ranklane {

/// One figure in two runs. It is empty for a run that lacks it.
struct Change {
    std::string section;  ///< "step", "gpu", "kernel", "collective" or "phase".
    std::string name;
    std::optional<Nanos> before;
    std::optional<Nanos> after;
    std::optional<std::int64_t> countBefore;
    std::optional<std::int64_t> countAfter;
    /// Whether a run that lacks the figure spent no time on it, rather than an unknown time.
    bool absentIsZero = false;
    CollectiveId example = kNone;  ///< A typical one, in the later run.

    /// Of a kernel's mean duration, which does not depend on how much was recorded.
    std::optional<double> percentPerCall;

    std::optional<Nanos> difference() const;
    std::optional<double> percent() const;
};

struct Comparison {
    /// What totals are divided by, so that runs of different size compare: "per GPU and step".
    std::string basis;
    /// Step and GPU time first; then everything else, largest change first.
    std::vector<Change> changes;
    /// What a reader of the totals must know. May be empty.
    std::string caution;
};

Comparison compareRuns(const Study& before, const Study& after, const CancelToken& cancel = {});

}  // namespace ranklane
