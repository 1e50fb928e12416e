#include "core/load/read_trace.h"

#include <array>

#include "core/readers/chrome/chrome_reader.h"
#include "core/readers/flight_recorder/recorder_reader.h"
#include "core/readers/log/log_reader.h"
#include "core/readers/nsight/nsight_reader.h"
#include "core/stored/index_file.h"

namespace ranklane {
namespace {

/// The first that recognises a file reads it. Logs come last, since any text may be one.
constexpr std::array kReaders = {&kNsightReader, &kJsonLogReader, &kRecorderReader, &kChromeReader,
                                 &kLogReader};

}  // namespace

std::shared_ptr<Trace> readTrace(ReadContext& context, const std::string& path,
                                 const std::shared_ptr<BlockCache>& cache) {
    const std::string_view head = context.bytes.peek(kHeadBytes);
    if (head.empty()) throw NotATrace("it is empty");
    if (isIndex(head)) return readIndex(context.bytes, path, context.diskPath, cache);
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
    return builder.finish(context.cores);
}

}  // namespace ranklane
