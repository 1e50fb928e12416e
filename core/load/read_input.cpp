#include "core/load/read_input.h"

#include "core/load/growing_logs.h"
#include "core/load/log_rescan.h"
#include "core/load/read_trace.h"

namespace ranklane {
namespace {

void noteCause(LoadInput::Cause cause, ImportNotes& notes) {
    if (cause == LoadInput::Cause::SourceChanged)
        notes.add(
            "index-outdated",
            "This file has changed since it was indexed, and was read in place of its index.");
    if (cause == LoadInput::Cause::SourceIsNew)
        notes.add("not-indexed",
                  "This file lies in a folder that was indexed, but has no index, so it was read "
                  "itself.");
}

}  // namespace

bool isSmallPart(std::uint64_t bytes, std::uint64_t bytesOfJob) {
    constexpr std::uint64_t kLargestPart = std::uint64_t{64} << 20;
    constexpr std::uint64_t kPartsOfJob = 64;
    // A pipe has no size, and cannot be read again.
    return bytes > 0 && bytes <= kLargestPart && bytes < bytesOfJob / kPartsOfJob;
}

std::shared_ptr<Trace> readInput(const LoadInput& input, const DecodedStream& stream,
                                 const std::uint64_t* bytesRead, const LoadOptions& options,
                                 SpareCores& cores) {
    options.cancel.check();
    const bool onDisk = stream.unchanged && input.archiveDepth == 0;
    const bool canGoBack = onDisk && bytesRead != nullptr;
    ReadContext context{*stream.bytes,
                        cores,
                        options.cancel,
                        onDisk ? input.path : "",
                        options.chunkBytes,
                        options.kernels,
                        options.keepsDumpDetail || !onDisk,
                        options.logs};
    // A verdict quotes a few lines of a few logs, and can get those from their files.
    context.logs.keepsText =
        !canGoBack || !input.isSmallPart || options.logs.drawsEachStep || options.growing;
    if (options.growing && canGoBack && GrowingLogs::mayGrow(input.path)) {
        context.keepScan = [&](logs::LogScan&& scan, TraceBuilder& builder) {
            options.growing->keep(input.path, *bytesRead, std::move(scan), builder);
        };
    }
    std::shared_ptr<Trace> trace =
        readTrace(context, input.path, options.budget ? options.budget->cache() : nullptr);
    trace = withCurrentRules(std::move(trace), options.logs);
    const bool lacksDetail = (!context.keepsDumpArgs && trace->isDump) ||
                             (!context.logs.keepsText && !trace->pages.empty());
    if (lacksDetail && trace->indexedFrom.empty())
        leaveDetailOnDisk(*trace, canGoBack ? *bytesRead : 0, options.logs);
    noteCause(input.cause, trace->notes);
    MemoryBudget::admit(*trace);
    return trace;
}

}  // namespace ranklane
