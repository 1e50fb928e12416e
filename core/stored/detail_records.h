#pragma once

#include "core/model/detail.h"
#include "core/stored/varint_codec.h"

/// A Detail as it is stored: with addresses where it has blocks. These lists are the format. A new
/// field goes at the end of its record, and into docs/formats.md.
namespace ranklane::stored {

struct RowRecord {
    bool nested = false;
    std::uint32_t size = 0;
    std::vector<Run> outline;
    std::vector<BlockAddress> blocks;
};
struct FlowsRecord {
    TimeRange times;
    std::uint64_t lowestId = 0;
    std::uint64_t highestId = 0;
    BlockAddress block;
};
struct CounterRecord {
    std::uint64_t size = 0;
    double lowest = 0;
    double highest = 0;
    std::vector<SampleRun> outline;
    std::vector<BlockAddress> blocks;
};
struct ArgsRecord {
    std::uint32_t count = 0;
    BlockAddress block;
};
struct DetailRecord {
    std::vector<Label> labels;
    std::vector<std::vector<RowRecord>> lanes;
    std::vector<FlowsRecord> flows;
    std::vector<CounterRecord> counters;
    std::vector<ArgsRecord> args;
};

void fieldsOf(Is<BlockAddress> auto& x, auto& visit) {
    visit(x.offset, x.size, x.checksum);
}
void fieldsOf(Is<Label> auto& x, auto& visit) {
    visit(x.name, x.category, x.kind, x.form, x.wrapsCollective, x.takesArrows);
}
void fieldsOf(Is<Run> auto& x, auto& visit) {
    visit(x.start, x.end, x.busy, x.longestLength, x.longest, Kinds{x.kinds});
}
void fieldsOf(Is<SampleRun> auto& x, auto& visit) {
    visit(x.start, x.end, x.peak, x.last);
}
void fieldsOf(Is<RowRecord> auto& x, auto& visit) {
    visit(x.nested, x.size, x.outline, x.blocks);
}
void fieldsOf(Is<FlowsRecord> auto& x, auto& visit) {
    visit(x.times, x.lowestId, x.highestId, x.block);
}
void fieldsOf(Is<CounterRecord> auto& x, auto& visit) {
    visit(x.size, x.lowest, x.highest, x.outline, x.blocks);
}
void fieldsOf(Is<ArgsRecord> auto& x, auto& visit) {
    visit(x.count, x.block);
}
void fieldsOf(Is<DetailRecord> auto& x, auto& visit) {
    visit(x.labels, x.lanes, x.flows, x.counters, x.args);
}

}  // namespace ranklane::stored
