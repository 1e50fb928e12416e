#pragma once

#include <span>

#include "core/base/import_notes.h"
#include "core/readers/step_log/log_line.h"

namespace ranklane::steplog {

/// The steps and phases of one process, in the order in which it printed them.
struct Series {
    Speaker speaker;
    std::string name;
    /// Counts from 1 where several processes printed under one label; else 0.
    int copy = 0;
    std::vector<const LogLine*> steps;
    std::vector<const LogLine*> phases;
};

/// Decides which lines are steps, and sorts steps and phases to the processes that printed them.
std::vector<Series> findSeries(std::span<const LogLine> lines, ImportNotes& notes);

}  // namespace ranklane::steplog
