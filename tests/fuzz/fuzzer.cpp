// One libFuzzer program for all parsers. RANKLANE_FUZZ names the one to feed; see tests/fuzz/run.
// Whatever a parser accepts goes on through the analyses and writers.
#include <cstdlib>

#include "core/io/sources.h"
#include "core/readers/chrome/chrome_reader.h"
#include "core/readers/flight_recorder/recorder_reader.h"
#include "core/readers/nsight/nsight_reader.h"
#include "core/readers/step_log/log_reader.h"
#include "core/stored/saved_view.h"
#include "core/stored/trace_codec.h"
#include "core/text/json_fields.h"
#include "core/writers/tables.h"

namespace {

using namespace ranklane;

void require(bool condition) {
    if (!condition) std::abort();
}

void analyse(const std::shared_ptr<const Trace>& trace) {
    const StudyPointer study = studyJob(Job({trace}));
    for (const Table& table :
         {collectivesTable(study), findingsTable(study), stepsTable(study),
          gpuTimeTable(study, measureGpuTime(*study)), namesTable(statisticsByName(*study, {}))}) {
        require(json::parse(tableAsJson(table)).is_array());
    }
}

std::shared_ptr<Trace> readWith(const Reader& reader, std::string_view bytes,
                                std::size_t chunkBytes) {
    ByteStream stream(openMemory(std::string(bytes)));
    if (!reader.recognises(stream.peek(kHeadBytes))) throw NotATrace("not this format");
    SpareCores cores;
    ReadContext context{stream, cores, {}, {}, chunkBytes};
    TraceBuilder builder("rank_1");
    reader.read(context, builder);
    return builder.finish(cores);
}

void fuzzReader(const Reader& reader, std::string_view bytes) {
    const std::shared_ptr<Trace> trace = readWith(reader, bytes, 16 + bytes.size() % 300);
    analyse(trace);
    try {
        // What can be read can be indexed, and the index can be read.
        stored::checkFit(stored::decodeSummary(stored::encodeSummary(*trace)),
                         stored::decodeDetail(stored::encodeDetail(*trace->detail->get())));
    } catch (const ReadError&) {
        std::abort();
    }
}

/// The checksums are left out, or no mutation would get past them. The first two bytes say where
/// the summary ends and the detail begins.
void fuzzIndex(std::string_view bytes) {
    if (bytes.size() < 2) return;
    const std::size_t split = std::min<std::size_t>(
        static_cast<unsigned char>(bytes[0]) | static_cast<unsigned char>(bytes[1]) << 8,
        bytes.size() - 2);
    auto trace =
        std::make_shared<Trace>(stored::decodeSummary(stored::packFrame(bytes.substr(2, split))));
    auto detail = std::make_shared<const Detail>(
        stored::decodeDetail(stored::packFrame(bytes.substr(2 + split))));
    stored::checkFit(*trace, *detail);
    trace->detail = std::make_shared<DetailSlot>(detail);
    analyse(trace);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const kChosen = std::getenv("RANKLANE_FUZZ");
    const std::string_view target = kChosen != nullptr ? kChosen : "json";
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    try {
        if (target == "json")
            fuzzReader(kChromeReader, bytes);
        else if (target == "pickle")
            fuzzReader(kRecorderReader, bytes);
        else if (target == "log")
            fuzzReader(kLogReader, bytes);
        else if (target == "nsight")
            fuzzReader(kNsightReader, bytes);
        else if (target == "index")
            fuzzIndex(bytes);
        else
            parseSavedView(bytes, "/nowhere");
    } catch (const ReadError&) {
        // A clear refusal is the right answer to most inputs.
    }
    return 0;
}
