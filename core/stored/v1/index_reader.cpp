#include "core/stored/v1/index_reader.h"

#include "core/base/little_endian.h"
#include "core/base/string_pool.h"
#include "core/stored/frames.h"
#include "core/stored/trace_checks.h"
#include "core/stored/v1/upgrade.h"
#include "core/stored/varint_codec.h"

namespace ranklane::stored::v1 {
namespace {

constexpr std::size_t kLargestIndex = std::size_t{64} << 30;
constexpr std::size_t kSizesAt = 40;
constexpr std::size_t kChecksumAt = 56;
constexpr std::size_t kFramesAt = 64;

/// Structs are their fields, with no size before them. Enums have the codes that they have today.
template <class T, class Read>
void readList(Decoder& in, std::vector<T>& items, Read read) {
    for (std::size_t left = in.count(); left > 0; --left) read(items.emplace_back());
}

void readLanes(Decoder& in, Trace& trace) {
    readList(in, trace.groups, [&](LaneGroup& x) {
        in(x.rank, x.owner, x.processes, Kinds{x.workKinds}, x.workIsTopRow, Kinds{x.kinds},
           x.activity.channels);
    });
    readList(in, trace.processes, [&](Process& x) {
        in(x.id, x.name, x.sortKey, x.isGpu, x.device, x.rank, x.owner, x.group, x.lanes,
           x.counters);
    });
    readList(in, trace.lanes, [&](Lane& x) {
        in(x.process, x.id, x.name, x.sortKey, x.derived, x.rowCount, Kinds{x.kinds});
    });
    readList(in, trace.counters, [&](Counter& x) { in(x.process, x.name, x.inBytes); });
    readList(in, trace.devices, [&](Device& x) { in(x.id, x.name, x.rank, x.numbers, x.texts); });
}

void readEvents(Decoder& in, Trace& trace) {
    readList(in, trace.processGroups, [&](ProcessGroup& x) {
        in(x.name, x.description, x.size, x.members, x.lastCompleted);
    });
    readList(in, trace.shapes, [&](CallShape& x) {
        in(x.op, x.evidence, x.name, x.group, x.groupIsGuessed, x.dtype, x.inputSizes,
           x.outputSizes, x.inputElements, x.outputElements, x.recordedBytes, x.peer, x.timeoutMs,
           x.transfer);
    });
    StringPool names;
    const auto nextName = [&] {
        const std::uint32_t id = names.intern(in.next<std::string>());
        if (id == trace.frameNames.size()) trace.frameNames.emplace_back(names[id]);
        return id;
    };
    readList(in, trace.stacks, [&](PackedStack& stack) {
        readList(in, stack, [&](PackedFrame& x) { x = {nextName(), nextName(), in.next<int>()}; });
    });
    readList(in, trace.calls, [&](CollectiveCall& x) {
        in(x.start, x.end, x.seq, x.shape, x.stack, x.lane, x.state, x.measured);
    });
    readList(in, trace.events, [&](LogEvent& x) {
        x.kind = EventKind::Timeout;
        std::optional<int> rankOfItsLane;
        in(x.lane, x.time, rankOfItsLane, x.group, x.seq, x.op, x.timeoutMs);
    });
    readList(in, trace.steps, [&](Step& x) {
        std::string name;
        in(x.lane, name, x.number, x.range, x.duration);
        x.name = trace.addStepName(name);
    });
    readList(in, trace.phases, [&](Phase& x) { in(x.lane, x.name, x.range, x.isParent); });
}

Trace readSummary(Decoder in) {
    Trace trace;
    in(trace.path, trace.format, trace.host, trace.worldSize, trace.isDump, trace.holdsFirstCall,
       trace.cutOff, trace.sliceCount, trace.unfinishedCount, trace.extent, trace.view);
    readLanes(in, trace);
    readEvents(in, trace);
    std::vector<ImportNote> notes;
    readList(in, notes, [&](ImportNote& x) { in(x.kind, x.message, x.firstAt, x.count); });
    addStoredNotes(trace, notes);
    require(in.atEnd());
    checkSummary(trace);
    return trace;
}

Row readRow(Decoder& in, const Labels& labels, BlockCache& cache) {
    const auto nested = in.next<bool>();
    RowBuilder row(cache, labels);
    Delta time;
    Delta args;
    Nanos lastEnd = -kMaxTime;
    for (std::size_t left = in.count(); left > 0; --left) {
        const Slice slice{time.decode<Nanos>(in), time.decode<Nanos>(in), in.next<LabelId>(),
                          args.decode<ArgsId>(in)};
        require(slice.start >= std::exchange(lastEnd, slice.end) &&
                isSpan(slice.start, slice.end) && slice.label < labels->size());
        row.add(slice);
    }
    return row.finish(nested);
}

void readPoints(Decoder& in, Detail& detail, BlockCache& cache) {
    FlowsBuilder flows(cache);
    Delta time;
    Delta id;
    for (std::size_t left = in.count(); left > 0; --left) {
        const auto when = time.decode<Nanos>(in);
        const auto own = id.decode<std::uint64_t>(in);
        const auto lane = in.next<LaneId>();
        const auto name = in.next<LabelId>();
        require(isValidTime(when) && lane < detail.lanes.size() && name < detail.labels->size());
        flows.add(makeFlowPoint(when, own, lane, name, in.next<FlowRole>()));
    }
    detail.flows = flows.finish();
    readList(in, detail.counters, [&](CounterSeries& series) {
        CounterBuilder samples(cache);
        Nanos last = -kMaxTime;
        for (std::size_t left = in.count(); left > 0; --left) {
            const CounterSample sample{time.decode<Nanos>(in), in.next<double>()};
            require(isValidTime(sample.time) && sample.time >= std::exchange(last, sample.time));
            samples.add(sample);
        }
        series = samples.finish();
    });
}

}  // namespace

Trace decode(std::string_view summary, std::string_view detailBytes, BlockCache& cache) {
    Trace trace = readSummary(Decoder(summary));
    Decoder in(detailBytes);
    std::vector<Label> labels;
    readList(in, labels, [&](Label& x) { in(x.name, x.category, x.kind, x.form); });
    upgrade(trace, labels);

    const auto detail = std::make_shared<Detail>();
    detail->labels = std::make_shared<const std::vector<Label>>(std::move(labels));
    ArgsStore args(cache);
    for (std::size_t left = in.count(); left > 0; --left)
        args.add(ArgsBlock{in.next<std::uint32_t>(), in.next<std::string>()});
    detail->args = args.batches();
    readList(in, detail->lanes, [&](std::vector<Row>& rows) {
        readList(in, rows, [&](Row& row) { row = readRow(in, detail->labels, cache); });
    });
    readPoints(in, *detail, cache);
    require(in.atEnd() && layoutOf(*detail) == layoutOf(trace));
    trace.detail = cache.hold(detail);
    return trace;
}

Trace readIndex(ByteStream& bytes, BlockCache& cache) {
    const std::string whole = bytes.readAll(kLargestIndex);
    if (whole.size() < kFramesAt) throw ReadError("the index is cut off");
    const std::string_view all = whole;
    const auto field = [&](std::size_t at) { return readLittleEndian(all.substr(at, 8)); };
    const std::string_view frames = all.substr(kFramesAt);
    const std::uint64_t first = field(kSizesAt);
    if (first > frames.size() || field(kSizesAt + 8) != frames.size() - first)
        throw ReadError("the index is cut off or has grown");
    if (checksumOf(frames, checksumOf(all.substr(0, kChecksumAt))) != field(kChecksumAt))
        throw ReadError("the index is damaged: its checksum is wrong");
    return decode(unpackFrame(frames.substr(0, first)), unpackFrame(frames.substr(first)), cache);
}

}  // namespace ranklane::stored::v1
