#pragma once

#include "core/base/parallel.h"
#include "core/io/sources.h"
#include "core/load/loader.h"

namespace ranklane {

/// A file, or a member of an archive, that a load reads.
struct LoadInput {
    /// Why a file is read that the user's paths do not hold.
    enum class Cause : std::uint8_t { Asked, SourceChanged, SourceIsNew };

    std::string path;
    std::size_t root = 0;
    bool named = false;
    Cause cause = Cause::Asked;
    int archiveDepth = 0;
    bool isSmallPart = false;
};

/// Whether reading such a file again would add little to the time of its job.
bool isSmallPart(std::uint64_t bytes, std::uint64_t bytesOfJob);

/// Keeps of it what `options` ask for. `bytesRead`, if given, counts those that `stream` takes from
/// its file. Throws ReadError or NotATrace.
std::shared_ptr<Trace> readInput(const LoadInput& input, const DecodedStream& stream,
                                 const std::uint64_t* bytesRead, const LoadOptions& options,
                                 SpareCores& cores);

}  // namespace ranklane
