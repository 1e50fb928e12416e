#pragma once

#include "core/model/detail.h"
#include "core/stored/varint_codec.h"

/// The blocks that hold slices, flow points and samples. Decoding checks every id and order, and
/// throws ReadError.
namespace ranklane::stored {

void encodeSlices(std::span<const Slice> slices, Encoder& out);
std::vector<Slice> decodeSlices(Decoder& in, std::size_t labelCount);

void encodeFlows(std::span<const FlowPoint> points, Encoder& out);
std::vector<FlowPoint> decodeFlows(Decoder& in, std::size_t labelCount, std::size_t laneCount);

void encodeSamples(std::span<const CounterSample> samples, Encoder& out);
std::vector<CounterSample> decodeSamples(Decoder& in);

}  // namespace ranklane::stored
