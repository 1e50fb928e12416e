#pragma once

#include <memory>

#include "core/model/trace.h"

/// One line gives a pid's rank, and another that pid's host. These put such pieces together.
namespace ranklane {

/// Fills in what each lacks from those that must be the same process, or on the same host. What
/// those disagree on stays unknown.
void joinWriters(std::vector<Writer>& writers);

/// Replaces each trace by a copy in which processes have the ranks and hosts that other files tell.
void identifyAcrossFiles(std::vector<std::shared_ptr<const Trace>>& traces);

}  // namespace ranklane
