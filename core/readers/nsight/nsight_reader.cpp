#include "core/readers/nsight/nsight_reader.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/readers/file_name_rank.h"
#include "core/readers/nsight/gpu_tables.h"
#include "core/readers/nsight/nccl_payloads.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

using namespace nsight;

constexpr std::string_view kReportMagic = "NVIDIA Tegra Profiler Report";
constexpr std::string_view kKernels = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr std::string_view kRuntime = "CUPTI_ACTIVITY_KIND_RUNTIME";
constexpr std::string_view kNvtx = "NVTX_EVENTS";

enum NvtxType : std::uint8_t { Mark = 34, ThreadName = 39, PushPop = 59, StartEnd = 60 };

std::string_view copyName(std::int64_t copyKind) {
    switch (copyKind) {
        case 1: return "Memcpy HtoD";
        case 2: return "Memcpy DtoH";
        case 8: return "Memcpy DtoD";
        case 10: return "Memcpy PtoP";
        default: return "Memcpy";
    }
}

/// Args use Kineto's names, so that panels and exports need not know the difference.
class ArgsText {
public:
    ArgsText& add(std::string_view key, std::optional<std::int64_t> value) {
        return value ? addJson(key, std::to_string(*value)) : *this;
    }
    ArgsText& addJson(std::string_view key, std::string_view json) {
        text_ += fmt::format("{}{}: {}", text_.empty() ? "{" : ", ", jsonString(key), json);
        return *this;
    }
    ArgsId store(TraceBuilder& builder) const {
        return text_.empty() ? kNone : builder.args().add(text_ + "}");
    }

private:
    std::string text_;
};

class ExportImporter {
public:
    ExportImporter(const Database& database, TraceBuilder& builder)
        : database_(database),
          builder_(builder),
          gpus_(database),
          payloads_(database),
          flowName_(builder.label("ac2g", "ac2g", Kind::Other, Form::Instant)) {}

    void run() {
        read("StringIds", [&](const Record& each) {
            strings_[each.integer("id").value_or(-1)] = each.text("value");
        });
        read("PROCESSES", [&](const Record& each) {
            names_[each.integer("globalPid").value_or(0)] = each.text("name");
        });
        read("ThreadNames", [&](const Record& each) {
            threadNames_[each.integer("globalTid").value_or(0)] = stringOf(each, "nameId");
        });
        read("TARGET_INFO_SESSION_START_TIME", [&](const Record& each) {
            builder_.setTimeBase(each.integer("utcEpochNs").value_or(0));
        });
        read(kKernels, [&](const Record& each) { addKernel(each); });
        read("CUPTI_ACTIVITY_KIND_MEMCPY", [&](const Record& each) {
            addGpuWork(each, copyName(each.integer("copyKind").value_or(0)), "gpu_memcpy",
                       Kind::Copy, ArgsText().add("bytes", each.integer("bytes")));
        });
        read("CUPTI_ACTIVITY_KIND_MEMSET", [&](const Record& each) {
            addGpuWork(
                each, "Memset", "gpu_memset", Kind::Copy,
                ArgsText().add("bytes", each.integer("bytes")).add("value", each.integer("value")));
        });
        read(kNvtx, [&](const Record& each) { addNvtx(each); });
        read(kRuntime, [&](const Record& each) { addCall(each, "cuda_runtime"); });
        read("CUBLAS_EVENTS", [&](const Record& each) { addCall(each, "cublas_runtime"); });
        read("CUDNN_EVENTS", [&](const Record& each) { addCall(each, "cudnn_runtime"); });
        read("OSRT_API", [&](const Record& each) { addCall(each, "os_runtime"); });

        builder_.trace().devices = gpus_.devices();
        nccl_.finish(builder_);
        nameLanes();
        assignRanks();
        noteUnreadTables();
    }

private:
    void read(std::string_view table, const std::function<void(const Record&)>& visit) {
        tablesRead_.insert(table);
        database_.forEachRecord(table, visit);
    }

    std::string_view stringOf(const Record& record, std::string_view column) const {
        const auto found = strings_.find(record.integer(column).value_or(-1));
        return found == strings_.end() ? std::string_view() : found->second;
    }

    std::optional<Slice> timesOf(const Record& record, Nanos endIfAbsent) {
        const auto start = record.integer("start");
        const auto end = record.integer("end");
        if (!start || !isValidTime(*start) || (end && !isValidTime(*end))) {
            builder_.notes().add("no-time", "A row had no usable time, and was left out.");
            return std::nullopt;
        }
        if (end && *end < *start)
            builder_.notes().add("negative-duration",
                                 "A row ended before it started. It is drawn with no duration.");
        return Slice{*start, std::max(*start, end.value_or(endIfAbsent))};
    }

    /// `device` is the process's own number for the GPU; none for the process itself.
    LaneId laneOf(std::int64_t process, std::optional<int> device, std::int64_t id) {
        const auto [owner, isNewProcess] = processes_.try_emplace({process, device});
        if (isNewProcess) {
            const std::string pid = std::to_string(pidOf(process));
            const std::string name(baseName(names_[process]));
            Process made{.id = pid, .name = (name.empty() ? "pid " : name + " · pid ") + pid};
            if (device) {
                const int gpu = gpus_.deviceOf(pidOf(process), *device);
                made = {.id = std::to_string(gpu),
                        .name = fmt::format("GPU {}", gpu),
                        .isGpu = true,
                        .device = gpu};
            }
            owner->second = builder_.addProcess(std::move(made));
        }
        const auto [lane, isNew] = lanes_.try_emplace({owner->second, id});
        if (isNew) {
            const std::string number = std::to_string(device ? id : id & 0xFFFFFF);
            lane->second = builder_.addLane({.process = owner->second,
                                             .id = number,
                                             .name = (device ? "stream " : "thread ") + number});
        }
        return lane->second;
    }

    /// Correlation ids count per process, so the process is part of a flow's id.
    void addFlow(std::int64_t process, std::int64_t correlation, LaneId lane, Nanos time,
                 FlowRole role) {
        const auto id = static_cast<std::uint64_t>(pidOf(process)) << 32 |
                        static_cast<std::uint32_t>(correlation);
        if (role == FlowRole::End) launched_.insert(id);
        if (launched_.contains(id))
            builder_.addFlowPoint(makeFlowPoint(time, id, lane, flowName_, role));
    }

    void addGpuWork(const Record& record, std::string_view name, std::string_view category,
                    Kind kind, ArgsText args) {
        auto slice = timesOf(record, kOpenEnd);
        if (!slice) return;
        const std::int64_t process = processOf(record.integer("globalPid").value_or(0));
        const auto correlation = record.integer("correlationId");
        const LaneId lane =
            laneOf(process, static_cast<int>(record.integer("deviceId").value_or(0)),
                   record.integer("streamId").value_or(0));
        args.add("device", record.integer("deviceId")).add("context", record.integer("contextId"));
        args.add("stream", record.integer("streamId")).add("correlation", correlation);
        slice->label = builder_.label(name, category, kind);
        slice->args = args.store(builder_);
        builder_.addSlice(lane, *slice);
        if (correlation) addFlow(process, *correlation, lane, slice->start, FlowRole::End);
        if (kind != Kind::Communication) return;
        nccl_.addKernel(process, correlation.value_or(-1),
                        {.start = slice->start,
                         .end = slice->end,
                         .lane = lane,
                         .state = slice->unfinished() ? CallState::Started : CallState::Finished},
                        std::string(name));
    }

    void addKernel(const Record& kernel) {
        std::string_view name = stringOf(kernel, "demangledName");
        if (name.empty()) name = stringOf(kernel, "shortName");
        ArgsText args;
        for (const std::string shape : {"grid", "block"}) {
            const auto x = kernel.integer(shape + "X");
            if (x)
                args.addJson(
                    shape, fmt::format("[{}, {}, {}]", *x, kernel.integer(shape + "Y").value_or(1),
                                       kernel.integer(shape + "Z").value_or(1)));
        }
        args.add("registers per thread", kernel.integer("registersPerThread"));
        if (const auto fixed = kernel.integer("staticSharedMemory")) {
            args.add("shared memory",
                     std::int64_t{static_cast<int>(*fixed)} +
                         static_cast<int>(kernel.integer("dynamicSharedMemory").value_or(0)));
        }
        addGpuWork(kernel, name, "kernel",
                   isCollectiveKernel(name) ? Kind::Communication : Kind::Compute, args);
    }

    void addCall(const Record& call, std::string_view category) {
        auto slice = timesOf(call, kOpenEnd);
        if (!slice) return;
        std::string_view name = stringOf(call, "nameId");
        const std::size_t suffix = name.rfind("_v");
        if (suffix != std::string_view::npos && name.size() - suffix > 5 &&
            parseNumber<int>(name.substr(suffix + 2)))
            name = name.substr(0, suffix);
        const std::int64_t thread = call.integer("globalTid").value_or(0);
        const auto correlation = call.integer("correlationId");
        const LaneId lane = laneOf(processOf(thread), std::nullopt, thread);
        slice->label = builder_.label(name, category, Kind::Runtime);
        slice->args = ArgsText().add("correlation", correlation).store(builder_);
        builder_.addSlice(lane, *slice);
        if (!correlation) return;
        addFlow(processOf(thread), *correlation, lane, slice->start, FlowRole::Start);
        nccl_.addLaunch(thread, *correlation, slice->start);
    }

    void addNvtx(const Record& event) {
        const std::int64_t type = event.integer("eventType").value_or(PushPop);
        const std::int64_t thread = event.integer("globalTid").value_or(0);
        std::string name = event.text("text");
        if (name.empty()) name = stringOf(event, "textId");
        if (type == ThreadName) threadNames_[thread] = name;
        // The other types name domains and categories, and have no duration.
        if (type != Mark && type != PushPop && type != StartEnd && !event.integer("end")) return;
        auto slice = timesOf(event, type == Mark ? -kMaxTime : kOpenEnd);
        if (!slice) return;
        const std::string_view blob = event.bytes("binaryData");
        const Payload payload = payloads_.decode(blob);
        if (!blob.empty() && payload.empty())
            builder_.notes().add(
                "payload-unreadable",
                "An NVTX payload did not fit any schema in the file, and is not shown.");
        ArgsText args;
        for (const auto& [key, value] : payload) args.add(key, value);
        slice->label = builder_.label(name, "nvtx", Kind::Annotation,
                                      type == Mark ? Form::Instant : Form::Span);
        slice->args = args.store(builder_);
        builder_.addSlice(laneOf(processOf(thread), std::nullopt, thread), *slice);
        nccl_.addRange(thread, slice->start, name, payload);
    }

    void nameLanes() {
        Trace& trace = builder_.trace();
        for (const auto& [key, lane] : lanes_) {
            const auto name = threadNames_.find(key.second);
            if (!trace.processes[key.first].isGpu && name != threadNames_.end() &&
                !name->second.empty()) {
                trace.lanes[lane].name += " (" + name->second + ")";
            }
        }
    }

    void assignRanks() {
        Trace& trace = builder_.trace();
        std::map<std::int64_t, int> mpiRanks;
        for (const auto& [thread, name] : threadNames_) {
            const auto rank = name.starts_with("MPI Rank ")
                                  ? parseNumber<int>(withoutPrefix(name, "MPI Rank "))
                                  : std::nullopt;
            if (rank && *rank >= 0 && *rank <= kMaxRank) mpiRanks[processOf(thread)] = *rank;
        }
        std::set<std::int64_t> all;
        std::set<std::int64_t> withGpu;
        for (const auto& [key, id] : processes_) (key.second ? withGpu : all).insert(key.first);
        all.insert(withGpu.begin(), withGpu.end());
        for (const auto& [key, id] : processes_) {
            Process& process = trace.processes[id];
            process.rank =
                mpiRanks.contains(key.first) ? mpiRanks[key.first] : nccl_.rankOf(key.first);
            if (!process.rank &&
                (all.size() == 1 || (withGpu.size() == 1 && withGpu.contains(key.first))))
                process.rank = rankInPath(trace.path);
            if (!process.rank && all.size() > 1)
                process.owner = fmt::format("pid {}", pidOf(key.first));
        }
    }

    void noteUnreadTables() {
        std::vector<std::string> unread;
        for (const std::string& table : database_.tables()) {
            if (!tablesRead_.contains(table) && database_.hasTimedRows(table))
                unread.push_back(table);
        }
        builder_.notes().add(
            "tables-not-drawn",
            fmt::format("These tables are not drawn: {}.", fmt::join(unread, ", ")), {},
            std::ssize(unread));
    }

    const Database& database_;
    TraceBuilder& builder_;
    GpuTables gpus_;
    PayloadSchemas payloads_;
    NcclCalls nccl_;
    LabelId flowName_;
    std::set<std::string_view> tablesRead_;
    std::unordered_map<std::int64_t, std::string> strings_;
    std::map<std::int64_t, std::string> names_;
    std::map<std::int64_t, std::string> threadNames_;
    std::map<std::pair<std::int64_t, std::optional<int>>, ProcessId> processes_;
    std::map<std::pair<ProcessId, std::int64_t>, LaneId> lanes_;
    std::unordered_set<std::uint64_t> launched_;
};

std::string shellWord(std::string_view word) {
    const auto plain = [](char c) {
        return isLetter(c) || isDigit(c) || contains("/._-+", {&c, 1});
    };
    if (std::ranges::all_of(word, plain)) return std::string(word);
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    return quoted + "'";
}

void read(ReadContext& context, TraceBuilder& builder) {
    Trace& trace = builder.trace();
    if (context.bytes.peek(kReportMagic.size()) == kReportMagic) {
        const std::string exported =
            std::filesystem::path(trace.path).replace_extension(".sqlite").string();
        const std::string advice = fmt::format(
            "it is an Nsight Systems report, a closed format. Export it with: nsys export --type "
            "sqlite --include-blobs=true -o {} {}",
            shellWord(exported), shellWord(trace.path));
        std::error_code ignored;
        // Beside its export, a report is just a stray file.
        if (exported != trace.path && std::filesystem::exists(exported, ignored))
            throw NotATrace(advice);
        throw ReadError(advice);
    }
    const Database database(context, trace.notes);
    if (!database.has("StringIds") && !database.has(kKernels) && !database.has(kRuntime) &&
        !database.has(kNvtx)) {
        throw NotATrace("it is a SQLite database, but not an export of Nsight Systems");
    }
    trace.format = "nsight";
    ExportImporter(database, builder).run();
}

bool recognises(std::string_view head) {
    return head.starts_with("SQLite format 3") || head.starts_with(kReportMagic);
}

}  // namespace

const Reader kNsightReader = {recognises, read};

}  // namespace ranklane
