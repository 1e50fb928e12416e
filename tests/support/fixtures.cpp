#include "tests/support/fixtures.h"

#include "core/demo/pickle_writer.h"
#include "core/io/output_file.h"
#include "core/io/sources.h"
#include "core/load/read_trace.h"
#include "core/stored/index_file.h"

namespace ranklane::testing {
namespace fs = std::filesystem;

TempFolder::TempFolder()
    : path_(fs::temp_directory_path() /
            fmt::format("ranklane-test-{:08x}", std::random_device()())) {
    makeFolder(path_);
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(const std::string& name, std::string_view bytes) const {
    fs::path file = path_ / name;
    makeFolder(file.parent_path());
    OutputFile out(file, OutputFile::compressionFor(file));
    out.write(bytes);
    out.commit();
    return file;
}

std::string readFile(const fs::path& path) {
    return ByteStream(openFile(path)).readAll(1U << 30);
}
std::string gzipped(std::string_view bytes) {
    return readFile(TempFolder().write("a.gz", bytes));
}
std::string zstdPacked(std::string_view bytes) {
    return readFile(TempFolder().write("a.zst", bytes));
}

TracePointer read(std::string bytes, const std::string& name, std::size_t chunkBytes, int threads) {
    const DecodedStream stream = decode(openMemory(std::move(bytes)));
    SpareCores cores(threads - 1);
    ReadContext context{*stream.bytes, cores, {}, {}, chunkBytes};
    return readTrace(context, name);
}

std::string refusalOf(std::string bytes, const std::string& name) {
    try {
        read(std::move(bytes), name);
        return {};
    } catch (const ReadError& error) {
        return error.what();
    }
}

std::vector<FlatSlice> slicesOf(const Trace& trace) {
    DetailReader detail(trace);
    std::vector<FlatSlice> all;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (std::uint32_t row = 0; row < detail.rowCount(lane); ++row) {
            detail.forEach(lane, row, TimeRange::all(), [&](const PlacedSlice& each) {
                all.push_back({trace.laneTitle(lane), each, detail.label(each.slice),
                               each.slice.start, each.slice.end,
                               std::string(detail.args(each.slice.args))});
            });
        }
    }
    std::ranges::stable_sort(
        all, {}, [](const FlatSlice& slice) { return std::pair(slice.start, -slice.end); });
    return all;
}

FlatSlice sliceNamed(const Trace& trace, std::string_view name) {
    for (const FlatSlice& slice : slicesOf(trace)) {
        if (slice.label.name == name) return slice;
    }
    throw std::runtime_error(fmt::format("no slice is named {}", name));
}

Strings outline(const Trace& trace) {
    Strings lines;
    for (const FlatSlice& slice : slicesOf(trace)) {
        lines.push_back(fmt::format("{} {}..{}", slice.label.name, slice.start,
                                    slice.end == kOpenEnd ? "open" : std::to_string(slice.end)));
    }
    return lines;
}

Strings fingerprint(const Trace& trace) {
    Strings lines;
    for (const FlatSlice& slice : slicesOf(trace)) {
        lines.push_back(fmt::format("{} row {}: {}/{} form {} {}..{} {}", slice.lane,
                                    slice.placed.place.row, slice.label.category, slice.label.name,
                                    static_cast<int>(slice.label.form), slice.start, slice.end,
                                    slice.args.empty() ? "" : Json::parse(slice.args).dump()));
    }
    std::ranges::sort(lines);
    return lines;
}

std::vector<FlowPoint> flowPointsOf(const Trace& trace) {
    std::vector<FlowPoint> points;
    DetailReader(trace).forEachFlowPoint([](const FlowBatch&) { return true; },
                                         [&](const FlowPoint& point) { points.push_back(point); });
    return points;
}

std::vector<CounterSample> samplesOf(const Trace& trace, std::uint32_t counter) {
    std::vector<CounterSample> samples;
    DetailReader(trace).forEachSample(counter, TimeRange::all(), -1, [&](const SampleRun& each) {
        samples.push_back({each.start, each.last});
    });
    return samples;
}

std::string indexBytesOf(const Trace& trace) {
    const TempFolder folder;
    Trace original = trace;
    if (!trace.indexedFrom.empty()) original.path = trace.indexedFrom;
    writeIndex(original, {}, folder / "index");
    return readFile(folder / "index");
}

Strings noteKinds(const Trace& trace) {
    Strings kinds;
    for (const ImportNote& note : trace.notes.all()) kinds.push_back(note.kind);
    std::ranges::sort(kinds);
    return kinds;
}

Json complete(const std::string& name, const std::string& category, double start, double length,
              int pid, int tid, const Json& args) {
    return {{"ph", "X"},     {"name", name}, {"cat", category}, {"ts", start},
            {"dur", length}, {"pid", pid},   {"tid", tid},      {"args", args}};
}

Json ncclKernel(const std::string& op, double start, double end, const Json& args, int stream) {
    return complete("ncclDevKernel_" + op + "_RING_LL(ncclDevComm*)", "kernel", start, end - start,
                    0, stream, args);
}

Json collectiveArgs(const std::string& name, std::int64_t in, std::int64_t out,
                    const std::string& group, const Ranks& members) {
    return {{"Collective name", name},
            {"In msg nelems", in},
            {"Out msg nelems", out},
            {"dtype", "Float"},
            {"Group size", members.size()},
            {"Process Group Name", group},
            {"Process Group Ranks", Json(members).dump()}};
}

TracePointer profile(int rank, int world, const Json& events) {
    return read(
        Json{{"distributedInfo", {{"rank", rank}, {"world_size", world}}}, {"traceEvents", events}}
            .dump(),
        fmt::format("profile-{}", rank));
}

Json dumpEntry(const std::string& group, std::int64_t seq, const std::string& op, Nanos time,
               bool finished) {
    const Json sizes = Json::array({Json::array({1024})});
    return {{"process_group", Json::array({group, group == "0" ? "default_pg" : "mesh"})},
            {"pg_id", std::stoi(group)},
            {"collective_seq_id", seq},
            {"profiling_name", "nccl:" + op},
            {"time_created_ns", time},
            {"state", finished ? "completed" : "scheduled"},
            {"retired", finished},
            {"input_sizes", sizes},
            {"output_sizes", sizes},
            {"input_dtypes", Json::array({"Float"})},
            {"timeout_ms", 600000}};
}

Json dumpOf(Json entries, const std::map<std::string, Ranks>& groups) {
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i].emplace("record_id", i);
    Json config = Json::object();
    for (const auto& [name, members] : groups)
        config[name] = {{"name", name},
                        {"desc", name == "0" ? "default_pg" : "mesh"},
                        {"ranks", Json(members).dump()}};
    return {{"version", "2.10"},
            {"pg_config", config},
            {"entries", entries.is_null() ? Json::array() : entries}};
}

TracePointer pickled(int rank, const Json& dump) {
    return read(demo::toPickle(dump), fmt::format("nccl_trace_rank_{}", rank));
}

StudyPointer studyOf(std::vector<TracePointer> traces) {
    return studyJob(Job(std::move(traces)));
}
StudyPointer studyOf(const fs::path& path) {
    return studyJob(loadJob({path}).job);
}

}  // namespace ranklane::testing
