#include "core/stored/trace_codec.h"

#include <zstd.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include <cmath>

#include "core/stored/stored_fields.h"
#include "core/stored/varint_codec.h"

namespace ranklane::stored {
namespace {

/// Neighbouring values are close, so their differences are short. Arithmetic wraps on purpose.
class Delta {
public:
    std::int64_t encode(auto value) {
        const auto bits = static_cast<std::uint64_t>(value);
        return static_cast<std::int64_t>(bits - std::exchange(last_, bits));
    }
    template <class T>
    T decode(Decoder& in) {
        return static_cast<T>(last_ += static_cast<std::uint64_t>(in.next<std::int64_t>()));
    }

private:
    std::uint64_t last_ = 0;
};

/// Half the time of opening an index is the kernel handing out fresh 4 KiB pages. These buffers
/// are filled to their ends, so huge pages waste nothing.
template <class Container>
Container sized(std::size_t count) {
    Container items;
    items.reserve(count);
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    void* start = items.data();
    std::size_t bytes = count * sizeof(typename Container::value_type);
    if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
        madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
    items.resize(count);
    return items;
}

Row decodeRow(Decoder& in, const Detail& detail) {
    const auto nested = in.next<bool>();
    auto slices = sized<std::vector<Slice>>(in.count());
    Delta time;
    Delta args;
    Nanos lastEnd = -kMaxTime;
    for (Slice& slice : slices) {
        slice.start = time.decode<Nanos>(in);
        slice.end = time.decode<Nanos>(in);
        slice.label = in.next<LabelId>();
        slice.args = args.decode<ArgsId>(in);
        require(slice.start >= std::exchange(lastEnd, slice.end) &&
                isSpan(slice.start, slice.end) && slice.label < detail.labels.size());
    }
    return {IntervalTree(std::move(slices), detail.labels), nested};
}

}  // namespace

std::string packFrame(std::string_view plain) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                       ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string frame(ZSTD_compressBound(plain.size()), '\0');
    const std::size_t size =
        ZSTD_compress2(context.get(), frame.data(), frame.size(), plain.data(), plain.size());
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    frame.resize(size);
    return frame;
}

std::string unpackFrame(std::string_view frame) {
    constexpr std::size_t kZstdBestRatio = 1 << 15;
    const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    require(size / kZstdBestRatio <= frame.size());
    auto plain = sized<std::string>(size);
    require(ZSTD_decompress(plain.data(), size, frame.data(), frame.size()) == size);
    return plain;
}

std::string encodeSummary(const Trace& trace) {
    Encoder out;
    out(trace, trace.notes.all());
    return packFrame(out.bytes);
}

Trace decodeSummary(std::string_view frame) {
    const std::string plain = unpackFrame(frame);
    Decoder in(plain);
    auto trace = in.next<Trace>();
    for (const ImportNote& note : in.next<std::vector<ImportNote>>())
        trace.notes.add(note.kind, note.message, note.firstAt, note.count & (INT64_MAX >> 8));
    trace.cutOff = trace.notes.countOf("cut-off") > 0;
    trace.simulated = trace.notes.countOf("simulated") > 0;
    trace.timesAreLaidOut = trace.notes.countOf("no-clock") > 0;
    trace.operationsWithoutArrivals = trace.notes.countOf("no-ticks");
    require(in.atEnd());
    checkSummary(trace);
    return trace;
}

std::string encodeDetail(const Detail& detail) {
    Encoder out;
    out(detail.labels, detail.args.blocks(), detail.lanes.size());
    for (const std::vector<Row>& rows : detail.lanes) {
        out(rows.size());
        for (const Row& row : rows) {
            out(row.nested, row.tree.slices().size());
            Delta time;
            Delta args;
            for (const Slice& slice : row.tree.slices()) {
                out(time.encode(slice.start));
                out(time.encode(slice.end), slice.label, args.encode(slice.args));
            }
        }
    }
    out(detail.flows.size());
    Delta time;
    Delta id;
    for (const FlowPoint& point : detail.flows)
        out(time.encode(point.time), id.encode(point.id), point.lane, LabelId{point.name},
            FlowRole{point.role});
    out(detail.counters.size());
    for (const CounterSeries& series : detail.counters) {
        out(series.samples().size());
        // A round number has its bits at the top, so reversing the bytes makes it short.
        for (const CounterSample& sample : series.samples())
            out(time.encode(sample.time),
                __builtin_bswap64(std::bit_cast<std::uint64_t>(sample.value)));
    }
    return packFrame(out.bytes);
}

Detail decodeDetail(std::string_view frame) {
    const std::string plain = unpackFrame(frame);
    Decoder in(plain);
    Detail detail;
    in(detail.labels);
    for (const Label& label : detail.labels)
        require(label.kind <= Kind::Other && label.form <= Form::Mark);
    for (ArgsBlock& block : in.next<std::vector<ArgsBlock>>()) detail.args.add(std::move(block));
    detail.lanes.resize(in.count());
    for (std::vector<Row>& rows : detail.lanes) {
        for (std::size_t left = in.count(); left > 0; --left) rows.push_back(decodeRow(in, detail));
    }
    detail.flows = sized<std::vector<FlowPoint>>(in.count());
    Delta time;
    Delta id;
    for (FlowPoint& point : detail.flows) {
        point.time = time.decode<Nanos>(in);
        point.id = id.decode<std::uint64_t>(in);
        point.lane = in.next<LaneId>();
        const auto name = in.next<LabelId>();
        const auto role = in.next<FlowRole>();
        require(point.lane < detail.lanes.size() && name < detail.labels.size() &&
                role <= FlowRole::EndAtNext && isValidTime(point.time));
        point = makeFlowPoint(point.time, point.id, point.lane, name, role);
    }
    for (std::size_t left = in.count(); left > 0; --left) {
        auto samples = sized<std::vector<CounterSample>>(in.count());
        for (CounterSample& sample : samples) {
            sample = {time.decode<Nanos>(in),
                      std::bit_cast<double>(__builtin_bswap64(in.next<std::uint64_t>()))};
            require(isValidTime(sample.time) && std::isfinite(sample.value));
        }
        detail.counters.emplace_back(std::move(samples));
    }
    require(in.atEnd());
    return detail;
}

}  // namespace ranklane::stored
