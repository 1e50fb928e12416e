#pragma once

#include <memory>

#include "core/model/trace.h"

/// One line gives a pid's rank, and another that pid's host. These put such pieces together.
namespace ranklane {

/// Fills in what `open` lack from the `known` that must be the same process, or on the same host.
/// What the known disagree on stays unknown. The two lists may share writers.
void joinWriters(const std::vector<Writer*>& open, const std::vector<const Writer*>& known);

/// Replaces each trace by a copy in which processes have the ranks and hosts that other files tell.
void identifyAcrossFiles(std::vector<std::shared_ptr<const Trace>>& traces);

}  // namespace ranklane
