#include "core/demo/demo.h"

#include <fmt/format.h>

#include "core/base/parallel.h"
#include "core/io/output_file.h"

namespace ranklane::demo {

void writeJob(const std::filesystem::path& folder, const JobPlan& plan) {
    makeFolder(folder);
    const Simulation simulation(plan);
    parallelFor(static_cast<std::size_t>(plan.ranks), [&](std::size_t index) {
        const auto rank = static_cast<int>(index);
        OutputFile profile(folder / fmt::format("simulated-rank-{}.pt.trace.json.gz", rank),
                           OutputFile::Compression::Gzip);
        writeProfile(simulation, rank, [&](std::string_view text) { profile.write(text); });
        profile.commit();
        if (plan.hungRank)
            writeWholeFile(folder / fmt::format("simulated_nccl_trace_rank_{}", rank),
                           makeDump(simulation, rank));
    });
}

}  // namespace ranklane::demo
