#include "core/report/chrome_export.h"

#include <fmt/format.h>

#include <numeric>

#include "core/io/output_file.h"
#include "core/model/detail_reader.h"
#include "core/model/scratch_list.h"
#include "core/report/wording.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

std::string micros(Nanos time) {
    return formatScaled(time, 3);
}

std::string deviceJson(const Device& device, std::optional<int> rank) {
    std::string json = fmt::format(R"({{"id": {}, "name": {})", device.id, jsonString(device.name));
    if (rank) json += fmt::format(R"(, "rank": {})", *rank);
    for (const auto& [key, value] : device.numbers)
        json += fmt::format(", {}: {}", jsonString(key), value);
    for (const auto& [key, value] : device.texts)
        json += fmt::format(", {}: {}", jsonString(key), jsonString(value));
    return json + "}";
}

class Exporter {
public:
    Exporter(const Study& study, const ExportChoice& choice, const std::filesystem::path& path,
             CancelToken cancel)
        : study_(study),
          choice_(choice),
          cancel_(std::move(cancel)),
          file_(path, OutputFile::compressionFor(path)),
          // Small times keep their nanoseconds in viewers that read `ts` as a double.
          base_(std::max<Nanos>(0, study.extent.start / kSecond - 1) * kSecond),
          slots_(choice.ranks) {
        if (!slots_.empty()) return;
        slots_.resize(study.job().ranks().size());
        std::iota(slots_.begin(), slots_.end(), 0);
    }

    std::int64_t run() {
        writeHeader();
        for (const RankSlot slot : slots_) {
            for (const GroupRef part : study_.job().ranks()[slot].parts)
                writeGroup(part, study_.job().ranks()[slot]);
        }
        file_.write(text_ + "\n]}\n");
        file_.commit();
        return sliceCount_;
    }

private:
    struct Pending {
        ArgsId order;
        std::uint32_t row;
        LaneId lane;
        Slice slice;
    };
    struct WrittenFirst {
        bool operator()(const Pending& a, const Pending& b) const {
            return std::pair(a.order, a.row) < std::pair(b.order, b.row);
        }
    };
    using PendingList = ScratchList<Pending, WrittenFirst>;

    void writeHeader() {
        const Job& job = study_.job();
        std::vector<std::string> devices;
        for (const RankSlot slot : slots_) {
            for (const GroupRef part : job.ranks()[slot].parts) {
                for (const Device* device : job.trace(part.trace).devicesOf(job.group(part)))
                    devices.push_back(deviceJson(*device, job.ranks()[slot].number));
            }
        }
        text_ = fmt::format(R"({{"displayTimeUnit": "ns", "baseTimeNanoseconds": {},)"
                            "\n",
                            base_);
        if (job.isSimulated()) text_ += "\"simulated\": true,\n";
        if (const auto world = job.worldSize())
            text_ += fmt::format(R"("distributedInfo": {{"world_size": {}}},)"
                                 "\n",
                                 *world);
        if (!devices.empty())
            text_ += fmt::format("\"deviceProperties\": [\n{}],\n", fmt::join(devices, ",\n"));
        text_ += "\"traceEvents\": [";
    }

    void event(std::string_view fields) {
        text_.append(std::exchange(first_, false) ? "\n{" : ",\n{").append(fields).append("}");
        if (text_.size() < (1U << 20)) return;
        cancel_.check();
        file_.write(text_);
        text_.clear();
    }

    void metadata(std::string_view name, std::string_view track, std::string_view args) {
        event(fmt::format(R"("ph": "M", "name": "{}", {}, "args": {{{}}})", name, track, args));
    }

    void writeGroup(GroupRef part, const JobRank& rank) {
        const Trace& trace = study_.job().trace(part.trace);
        DetailReader detail(trace);
        shift_ = study_.shift(part) - base_;
        range_ = choice_.range.shifted(-study_.shift(part));
        tracks_.assign(trace.lanes.size(), {});
        for (const ProcessId id : study_.job().group(part).processes) {
            const Process& process = trace.processes[id];
            // Derived lanes come back by themselves when the lanes that they stem from are written.
            if (choice_.ranks.empty() && !process.lanes.empty() &&
                trace.lanes[process.lanes.front()].derived)
                continue;
            const std::string pid = fmt::format(R"("pid": {})", ++lastId_);
            std::string args =
                rank.number
                    ? fmt::format(R"("name": {}, "rank": {})",
                                  jsonString(rank.title + " · " + process.name), *rank.number)
                    : fmt::format(R"("name": {}, "owner": {})", jsonString(process.name),
                                  jsonString(rank.title));
            if (const std::string owner = ownerInExport(study_.job(), part); !owner.empty())
                args += fmt::format(R"(, "owner": {})", jsonString(owner));
            if (process.device) args += fmt::format(R"(, "device": {})", *process.device);
            metadata("process_name", pid, args + R"(, "own_name": )" + jsonString(process.name));
            metadata("process_sort_index", pid, fmt::format(R"("sort_index": {})", lastId_));
            for (const LaneId lane : process.lanes) {
                tracks_[lane] = fmt::format(R"({}, "tid": {})", pid, ++lastId_);
                metadata("thread_name", tracks_[lane],
                         R"("name": )" + jsonString(trace.lanes[lane].name));
            }
            for (const std::uint32_t counter : process.counters)
                writeCounter(detail, trace.counters[counter], counter, pid);
        }
        slicesInOrder(detail, *trace.detail->cache()).drainSorted([&](const Pending& each) {
            writeSlice(detail, each);
        });
        writeFlows(detail);
    }

    /// In the order of their args, so that each block is unpacked once; but of two slices with
    /// equal times the parent must come first.
    PendingList slicesInOrder(DetailReader& detail, BlockCache& cache) const {
        const auto ownOrder = [](const Slice& slice) {
            return slice.args == kNone ? 0 : slice.args;
        };
        PendingList all(cache);
        for (LaneId lane = 0; lane < tracks_.size(); ++lane) {
            // By index, the few slices of a row that wait for a parent.
            std::unordered_map<std::uint32_t, ArgsId> delayed;
            for (std::uint32_t row = 0; row < detail.rowCount(lane) && !tracks_[lane].empty();
                 ++row) {
                const auto delayedAbove = std::exchange(delayed, {});
                detail.forEach(lane, row, range_, [&](const PlacedSlice& own) {
                    ArgsId order = ownOrder(own.slice);
                    const auto followTwin = [&](const PlacedSlice& above) {
                        if (above.slice.range() != own.slice.range()) return true;
                        const auto late = delayedAbove.find(above.place.index);
                        order = std::max(order, late == delayedAbove.end() ? ownOrder(above.slice)
                                                                           : late->second);
                        return false;
                    };
                    if (row > 0)
                        detail.forEach(lane, row - 1, {own.slice.end, own.slice.end}, followTwin);
                    if (order != ownOrder(own.slice)) delayed[own.place.index] = order;
                    all.push({order, row, lane, own.slice});
                });
                cancel_.check();
            }
        }
        return all;
    }

    void writeSlice(DetailReader& detail, const Pending& each) {
        const Slice& slice = each.slice;
        const Label& label = detail.label(slice);
        std::string fields = R"("ph": "X", "dur": )" + micros(slice.duration());
        if (slice.unfinished()) fields = R"("ph": "B")";
        if (label.form == Form::Instant) fields = R"("ph": "i", "s": "t")";
        if (label.form == Form::Mark) fields += R"(, "measured": false)";
        fields +=
            fmt::format(R"(, "cat": {}, "name": {}, {}, "ts": {})", jsonString(label.category),
                        jsonString(label.name), tracks_[each.lane], micros(slice.start + shift_));
        if (slice.args != kNone) fields.append(R"(, "args": )").append(detail.args(slice.args));
        event(fields);
        sliceCount_ += label.form == Form::Instant ? 0 : 1;
    }

    void writeFlows(DetailReader& detail) {
        std::unordered_map<std::uint64_t, std::uint64_t>
            ids;  // A file's ids hold only in that file.
        const auto write = [&](const FlowPoint& point) {
            if (tracks_[point.lane].empty() || !range_.contains(point.time)) return;
            constexpr std::array<std::string_view, 4> kPhases = {R"("s")", R"("t")",
                                                                 R"("f", "bp": "e")", R"("f")"};
            const Label& label = detail.label(point.name);
            event(fmt::format(R"("ph": {}, "cat": {}, "name": {}, "id": {}, {}, "ts": {})",
                              kPhases.at(static_cast<std::size_t>(point.role)),
                              jsonString(label.category), jsonString(label.name),
                              ids.try_emplace(point.id, flowCount_ + ids.size()).first->second,
                              tracks_[point.lane], micros(point.time + shift_)));
        };
        detail.forEachFlowPoint([&](const FlowBatch& batch) { return batch.times.touches(range_); },
                                write);
        flowCount_ += ids.size();
    }

    void writeCounter(DetailReader& detail, const Counter& counter, std::uint32_t index,
                      std::string_view pid) {
        // It comes back by itself, from the slices that it was made from.
        if (counter.derived) return;
        detail.forEachSample(index, range_, -1, [&](const SampleRun& sample) {
            if (!range_.contains(sample.start)) return;
            event(fmt::format(R"("ph": "C", "name": {}, {}, "ts": {}, "args": {{"{}": {}}})",
                              jsonString(counter.name), pid, micros(sample.start + shift_),
                              counter.inBytes ? "bytes" : "value", sample.last));
        });
    }

    const Study& study_;
    const ExportChoice& choice_;
    CancelToken cancel_;
    OutputFile file_;
    Nanos base_;
    std::vector<RankSlot> slots_;
    std::string text_;
    bool first_ = true;
    std::int64_t lastId_ = 0;
    std::int64_t sliceCount_ = 0;
    std::uint64_t flowCount_ = 1;

    // About the group in hand.
    Nanos shift_ = 0;
    TimeRange range_;
    std::vector<std::string>
        tracks_;  ///< The pid and tid of each lane; empty if it is not written.
};

}  // namespace

std::int64_t exportChromeTrace(const Study& study, const ExportChoice& choice,
                               const std::filesystem::path& path, const CancelToken& cancel) {
    refuseToOverwrite(study.job(), path);
    return Exporter(study, choice, path, cancel).run();
}

std::string lostInExport(const Job& job) {
    const auto showsHangs = [](const auto& trace) {
        return trace->isDump || !trace->events.empty();
    };
    if (std::ranges::none_of(job.traces(), showsHangs)) return {};
    return "Dump entries and log events become plain slices: to diagnose a fault elsewhere, pass "
           "on "
           "the originals or their index files.";
}

}  // namespace ranklane
