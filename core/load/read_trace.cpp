#include "core/load/read_trace.h"

#include <array>

#include "core/io/sources.h"
#include "core/readers/chrome/chrome_reader.h"
#include "core/readers/database/database_reader.h"
#include "core/readers/flight_recorder/recorder_reader.h"
#include "core/readers/foreign_formats.h"
#include "core/readers/log/log_reader.h"
#include "core/readers/perfetto/perfetto_reader.h"
#include "core/readers/producer_names.h"
#include "core/readers/run/run_readers.h"
#include "core/readers/snapshot/snapshot_reader.h"
#include "core/readers/unmarked_steps.h"
#include "core/readers/xplane/xplane_reader.h"
#include "core/stored/index_file.h"
#include "core/stored/trace_secrets.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

/// The first that recognises a file reads it. Logs come last, since any text may be one.
constexpr std::array kReaders = {
    &kDatabaseReader,   &kEventFileReader, &kTrainerStateReader, &kPrometheusReader,
    &kInspectorReader,  &kGpuTableReader,  &kGpuReportReader,    &kMetricsTableReader,
    &kAccountingReader, &kXplaneReader,    &kPerfettoReader,     &kJsonLogReader,
    &kSnapshotReader,   &kRecorderReader,  &kChromeReader,       &kLogReader};

void noteLostGpuEvents(Trace& trace) {
    const auto onlyCalls = [](const LaneGroup& group) {
        return (group.kinds & maskOf(Kind::Runtime)) != 0;
    };
    if (std::ranges::any_of(
            trace.processes,
            [](const Process& each) { return each.isGpu && !each.lanes.empty(); }) ||
        std::ranges::none_of(trace.groups, onlyCalls))
        return;
    if (std::ranges::count(*trace.detail->as<Detail>()->labels, Purpose::Launches, purposeOf) > 0)
        trace.notes.add(
            Trace::kNoGpuEventsNote,
            "Kernels were launched, but no GPU event was recorded, so the recording failed.");
}

}  // namespace

std::shared_ptr<Trace> readTrace(ReadContext& context, const std::string& path,
                                 const std::shared_ptr<BlockCache>& cache) {
    const std::string_view head = context.bytes.peek(kHeadBytes);
    if (head.empty()) throw NotATrace("it is empty");
    if (isIndex(head)) return readIndex(context.bytes, path, context.diskPath, cache);
    if (const std::string_view advice = whyFormatIsRefused(head); !advice.empty())
        throw NotATrace(std::string(advice));
    const auto* reader =
        std::ranges::find_if(kReaders, [&](const Reader* each) { return each->recognises(head); });
    if (reader == kReaders.end()) {
        const bool picture = head.starts_with("\x89PNG") || head.starts_with("\xFF\xD8\xFF");
        throw NotATrace(picture ? "it is a picture, not a trace"
                                : "it is binary data of no format that Ranklane reads");
    }
    TraceBuilder builder(path, cache);
    (*reader)->read(context, builder);
    context.bytes.report(builder.notes());
    context.cancel.check();
    maskLabels(builder);
    std::shared_ptr<Trace> trace = builder.finish(context.cores);
    findUnmarkedSteps(*trace);
    noteLostGpuEvents(*trace);
    maskSummary(*trace);
    return trace;
}

void leaveDetailOnDisk(Trace& trace, std::uint64_t bytesRead, LogOptions logs) {
    logs.keepsText = true;
    const auto read = [path = trace.path, view = trace.view, slices = trace.sliceCount,
                       lanes = trace.lanes.size(), logs, bytesRead, isLog = !trace.pages.empty()] {
        // A log may have grown since.
        std::string start(isLog ? bytesRead : 0, '\0');
        if (isLog) start.resize(ByteStream(openFile(path)).read(start));
        const DecodedStream stream = decode(isLog ? openMemory(std::move(start)) : openFile(path));
        SpareCores cores(0);
        ReadContext context{.bytes = *stream.bytes, .cores = cores, .diskPath = path, .logs = logs};
        const std::shared_ptr<Trace> again = readTrace(context, path, nullptr);
        if (again->view != view || again->sliceCount != slices || again->lanes.size() != lanes)
            throw ReadError(validUtf8(path) + " has changed since it was read");
        return again->detail->get();
    };
    trace.detail = trace.detail->cache()->refer({{}, read});
}

}  // namespace ranklane
