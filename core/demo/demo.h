#pragma once

#include <filesystem>
#include <functional>

#include "core/demo/simulation.h"

namespace ranklane::demo {

/// One rank's profile, in Kineto's own layout, a piece at a time.
void writeProfile(const Simulation& simulation, int rank,
                  const std::function<void(std::string_view)>& write);
/// One rank's Flight Recorder dump, as a pickle.
std::string makeDump(const Simulation& simulation, int rank);

/// Writes the files of a simulated job into `folder`. Throws WriteError.
void writeJob(const std::filesystem::path& folder, const JobPlan& plan = {});

}  // namespace ranklane::demo
