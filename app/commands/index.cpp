#include <fmt/format.h>

#include "app/commands/report.h"
#include "core/io/remote_path.h"
#include "core/live/follower.h"
#include "core/load/indexing.h"
#include "core/report/tables.h"
#include "core/text/units.h"

namespace ranklane::commands {

int index(const Options& options) {
    const auto shard = options.shard.empty() ? shardFromSlurm() : parseShard(options.shard);
    if (!shard)
        throw UsageError(fmt::format("--shard {}: give I/N, where I counts from 0, such as 3/64",
                                     options.shard));
    const std::vector<std::filesystem::path> paths(options.paths.begin(), options.paths.end());
    LoadOptions loading = loadOptionsOf(options);
    const bool isFar = std::ranges::any_of(
        paths, [](const auto& path) { return RemotePath::of(path).has_value(); });
    loading.keepTraces = isFar;
    guardMemory(options, loading);
    const IndexReport result =
        isFar ? indexJob(Follower().read(paths, {}, {}, loading).job, options.output, *shard)
              : indexFiles(paths, options.output, *shard, loading);
    printFailures(result.failed);

    Report report;
    report.addText(fmt::format(
        "{}Wrote {} to {}; {} up to date, {} skipped, {} failed{}\n",
        shard->count > 1 ? fmt::format("Shard {}/{}: ", shard->index, shard->count) : "",
        countOf(std::ssize(result.written), "index file"), options.output, result.upToDate.size(),
        result.skipped.size(), result.failed.size(),
        result.removed.empty() ? "" : fmt::format(", {} removed", result.removed.size())));
    report.addValue("written", jsonList(result.written));
    report.addValue("up_to_date", jsonList(result.upToDate));
    report.addValue("removed", jsonList(result.removed));
    report.addProblems(result.failed, result.skipped);
    report.print(options);
    return result.complete ? Done : Failed;
}

}  // namespace ranklane::commands
