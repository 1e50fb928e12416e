#include "core/readers/flight_recorder/recorder_reader.h"

#include "core/io/sources.h"
#include "core/readers/file_name_rank.h"
#include "core/readers/flight_recorder/batches.h"
#include "core/readers/flight_recorder/dump_groups.h"
#include "core/readers/flight_recorder/dump_importer.h"
#include "core/readers/flight_recorder/json_dump.h"
#include "core/readers/flight_recorder/liveness.h"
#include "core/readers/pickle/pickle.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

using namespace recorder;
using pickle::isPickle;

constexpr std::size_t kLargestDump = std::size_t{1} << 30;
constexpr const char* kOtherPickle =
    "it is a pickle, but not a Flight Recorder dump or a memory snapshot";

std::vector<Entry> readEntries(const Document& document, ImportNotes& notes) {
    const Value& list =
        document.root.type == Value::Type::List ? document.root : document.root["entries"];
    std::vector<Entry> entries;
    entries.reserve(list.items().size());
    EntryReader reader;
    for (const Value& fields : list.items()) {
        const Entry entry = reader.read(fields);
        const bool halfWritten = document.cutOff && !entry.hasState;
        if (entry.created && !entry.name.empty() && !halfWritten)
            entries.push_back(entry);
        else if (!halfWritten)
            notes.add("unreadable-entry", "An entry had no name or no time, and was left out.");
    }
    return entries;
}

void read(ReadContext& context, TraceBuilder& builder) {
    Trace& trace = builder.trace();
    Document document;
    const std::string_view head = context.bytes.peek(kHeadBytes);
    const bool pickled = isPickle(head);
    const bool looksLikeDump =
        head.size() < kHeadBytes ||
        containsAny(head, {"profiling_name", "pg_config", "nccl_comm_state"});
    std::optional<Nanos> written;
    if (!context.diskPath.empty()) {
        std::error_code error;
        const std::uintmax_t size = std::filesystem::file_size(context.diskPath, error);
        if (!error && (!pickled || looksLikeDump)) refuseIfLarger(size, kLargestDump);
        written = timeOfChange(context.diskPath);
    }
    if (!pickled) {
        readJsonDump(context.bytes.readAll(kLargestDump), document, trace.notes);
    } else if (head.size() < kHeadBytes) {
        readPickle(head, document);
    } else if (looksLikeDump) {
        readPickle(document.strings.emplace_back(context.bytes.readAll(kLargestDump)), document);
    } else {
        throw NotATrace(kOtherPickle);
    }

    const Value& dump = document.root;
    std::vector<Entry> entries = readEntries(document, trace.notes);
    const bool isEmptyDump =
        (dump["version"].type == Value::Type::String &&
         (dump["entries"].isContainer() || dump["pg_config"].isContainer() ||
          dump["pg_status"].isContainer())) ||
        (dump.type == Value::Type::List && dump.items().empty() && rankInPath(trace.path));
    if (entries.empty() && document.cutOff)
        throw ReadError("it breaks off before its first whole entry");
    if (entries.empty() && !isEmptyDump)
        throw NotATrace(pickled ? kOtherPickle : "it is JSON, but not a Flight Recorder dump");

    const std::optional<int> rank = rankInDumpPath(trace.path);
    trace.format = "flight-recorder";
    trace.isDump = true;
    if (dump["simulated"].isTrue()) builder.markSimulated();
    trace.cutOff = document.cutOff;
    trace.holdsFirstCall = !entries.empty() && entries.front().recordId == 0;
    readGroups(dump, rank, entries, builder);
    resolveBatches(entries, trace.processGroups);
    markOvertaken(entries);
    trace.wasRunning = !document.cutOff && showsProgress(entries, trace.processGroups, written);

    if (!rank)
        trace.notes.add("rank-unknown",
                        "A dump's rank is only in its file name, and this name has none.");
    if (entries.empty()) trace.notes.add("no-entries", "The dump holds no entries.");
    if (document.cutOff)
        trace.notes.add(
            "cut-off",
            "The dump breaks off. Its whole entries are kept, but the latest may be lost.");
    if (!context.keepsDumpArgs && !context.logs.drawsEachStep) builder.omitActivity();
    importEntries(entries, rank, context.keepsDumpArgs, builder);
}

}  // namespace

const Reader kRecorderReader = {
    [](std::string_view head) { return isPickle(head) || isJsonDump(head); }, read};

}  // namespace ranklane
