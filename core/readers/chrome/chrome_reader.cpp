#include "core/readers/chrome/chrome_reader.h"

#include "core/readers/chrome/categories.h"
#include "core/readers/chrome/converted_dump.h"
#include "core/readers/chrome/event_importer.h"
#include "core/readers/chrome/event_stream.h"
#include "core/readers/chrome/horovod.h"
#include "core/readers/chrome/pipeline_timeline.h"
#include "core/readers/file_name_rank.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

using namespace chrome;

std::optional<int> chooseRank(Trace& trace, const KinetoHeader& header,
                              const LaneDirectory& lanes) {
    if (header.rank || lanes.hasRanks()) return header.rank;
    const auto rank = rankInPath(trace.path);
    if (rank) noteRankFromName(trace.notes);
    return rank;
}

void read(ReadContext& context, TraceBuilder& builder) {
    Trace& trace = builder.trace();
    LaneDirectory lanes(builder);
    KinetoCalls calls(builder, context.kernels);
    EventImporter importer(builder, lanes, calls, context.kernels);
    const Envelope envelope =
        streamEvents(context, trace, [&](Chunk& chunk) { importer.add(chunk); });

    // A converted dump's placeholder durations overlap, so only the file's order can pair them.
    const bool isConvertedDump = hasConvertedDumpLabels(builder);
    importer.finish(isConvertedDump);
    const KinetoHeader header = readKinetoHeader(envelope, builder);
    lanes.finish(chooseRank(trace, header, lanes));
    calls.finish(header);
    if (const auto start = lanes.startTime()) builder.setTimeBase(*start);
    if (envelope.has("samples") || envelope.has("systemTraceEvents")) {
        trace.notes.add("samples-not-drawn",
                        "CPU samples and system events outside \"traceEvents\" are not drawn.");
    }

    const auto isKineto = [](const Label& label) { return isKinetoCategory(label.category); };
    trace.format = "chrome";
    if (header.present || std::ranges::any_of(builder.labels(), isKineto)) {
        trace.format = "kineto";
        builder.distrustTimeZero();
        for (Process& process : trace.processes) {
            if (!process.isGpu) process.pid = parseNumber<std::int64_t>(process.id);
        }
    } else if (lanes.startTime() || hasHorovodLabels(builder)) {
        trace.format = "horovod";
        addHorovodRanks(builder);
    } else if (isConvertedDump) {
        trace.isDump = true;
        addConvertedDumpCalls(builder);
    } else if (!lanes.hasRanks()) {
        addPipelineWorkers(builder);
    }
}

}  // namespace

const Reader kChromeReader = {[](std::string_view head) { return findJsonStart(head).has_value(); },
                              read};

}  // namespace ranklane
