#include "core/stored/leaf_codec.h"

#include "core/stored/trace_checks.h"

// Each block is written column by column, since like values compress better side by side.
// The loops are flattened, since a call for each byte would be most of their cost.
namespace ranklane::stored {

[[gnu::flatten]] void encodeSlices(std::span<const Slice> slices, Encoder& out) {
    out(slices.size());
    Delta time;
    for (const Slice& slice : slices) {
        out(time.encode(slice.start));
        out(time.encode(slice.end));
    }
    for (const Slice& slice : slices) out(slice.label);
    Delta args;
    for (const Slice& slice : slices) out(args.encode(slice.args));
}

[[gnu::flatten]] std::vector<Slice> decodeSlices(Decoder& in, std::size_t labelCount) {
    std::vector<Slice> slices(in.count());
    Delta time;
    TimeRange last{-kMaxTime, -kMaxTime};
    for (Slice& slice : slices) {
        slice.start = time.decode<Nanos>(in);
        slice.end = time.decode<Nanos>(in);
        require(follows(slice.range(), std::exchange(last, slice.range())));
    }
    for (Slice& slice : slices) {
        slice.label = in.next<LabelId>();
        require(slice.label < labelCount);
    }
    Delta args;
    for (Slice& slice : slices) slice.args = args.decode<ArgsId>(in);
    return slices;
}

[[gnu::flatten]] void encodeFlows(std::span<const FlowPoint> points, Encoder& out) {
    out(points.size());
    Delta time;
    for (const FlowPoint& point : points) out(time.encode(point.time));
    Delta id;
    for (const FlowPoint& point : points) out(id.encode(point.id));
    for (const FlowPoint& point : points)
        out(point.lane, LabelId{point.name}, FlowRole{point.role});
}

std::vector<FlowPoint> decodeFlows(Decoder& in, std::size_t labelCount, std::size_t laneCount) {
    std::vector<FlowPoint> points(in.count());
    Delta time;
    for (FlowPoint& point : points) point.time = time.decode<Nanos>(in);
    Delta id;
    for (FlowPoint& point : points) point.id = id.decode<std::uint64_t>(in);
    for (FlowPoint& point : points) {
        const auto lane = in.next<LaneId>();
        const auto name = in.next<LabelId>();
        require(isValidTime(point.time) && lane < laneCount && name < labelCount);
        point = makeFlowPoint(point.time, point.id, lane, name, in.next<FlowRole>());
    }
    return points;
}

[[gnu::flatten]] void encodeSamples(std::span<const CounterSample> samples, Encoder& out) {
    out(samples.size());
    Delta time;
    for (const CounterSample& sample : samples) out(time.encode(sample.time));
    for (const CounterSample& sample : samples) out(sample.value);
}

[[gnu::flatten]] std::vector<CounterSample> decodeSamples(Decoder& in) {
    std::vector<CounterSample> samples(in.count());
    Delta time;
    Nanos last = -kMaxTime;
    for (CounterSample& sample : samples) {
        sample.time = time.decode<Nanos>(in);
        require(isValidTime(sample.time) && sample.time >= std::exchange(last, sample.time));
    }
    for (CounterSample& sample : samples) in(sample.value);
    return samples;
}

}  // namespace ranklane::stored
