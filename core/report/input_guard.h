#pragma once

#include <filesystem>

#include "core/model/job.h"

namespace ranklane {

/// Throws WriteError if `path` is one of the job's own files, under any name: a trace, a damaged
/// one, or the archive that held them. Input is never written to.
void refuseToOverwrite(const Job& job, const std::filesystem::path& path);

}  // namespace ranklane
