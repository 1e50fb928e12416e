#pragma once

#include <tuple>

#include "core/model/trace.h"

/// The fields that an index holds, in their order. This is the file format: any change here needs
/// a new version in index_file.cpp, and a reader for the old one.
namespace ranklane {

template <class T, class Of>
concept Is = std::is_same_v<std::remove_const_t<T>, Of>;

auto fieldsOf(Is<TimeRange> auto& x) {
    return std::tie(x.start, x.end);
}
auto fieldsOf(Is<ImportNote> auto& x) {
    return std::tie(x.kind, x.message, x.firstAt, x.count);
}
auto fieldsOf(Is<Label> auto& x) {
    return std::tie(x.name, x.category, x.kind, x.form);
}
auto fieldsOf(Is<ArgsBlock> auto& x) {
    return std::tie(x.count, x.packed);
}
auto fieldsOf(Is<Lane> auto& x) {
    return std::tie(x.process, x.id, x.name, x.sortKey, x.derived, x.rowCount, x.kinds);
}
auto fieldsOf(Is<Counter> auto& x) {
    return std::tie(x.process, x.name, x.inBytes);
}
auto fieldsOf(Is<Process> auto& x) {
    return std::tie(x.id, x.name, x.sortKey, x.isGpu, x.device, x.rank, x.owner, x.group, x.lanes,
                    x.counters);
}
auto fieldsOf(Is<LaneGroup> auto& x) {
    return std::tie(x.rank, x.owner, x.processes, x.workKinds, x.workIsTopRow, x.kinds,
                    x.activity.channels);
}
auto fieldsOf(Is<Device> auto& x) {
    return std::tie(x.id, x.name, x.rank, x.numbers, x.texts);
}
auto fieldsOf(Is<ProcessGroup> auto& x) {
    return std::tie(x.name, x.description, x.size, x.members, x.lastCompleted);
}
auto fieldsOf(Is<CallShape> auto& x) {
    return std::tie(x.op, x.evidence, x.name, x.group, x.groupIsGuessed, x.dtype, x.inputSizes,
                    x.outputSizes, x.inputElements, x.outputElements, x.recordedBytes, x.peer,
                    x.timeoutMs, x.transfer);
}
auto fieldsOf(Is<StackFrame> auto& x) {
    return std::tie(x.function, x.file, x.line);
}
auto fieldsOf(Is<CollectiveCall> auto& x) {
    return std::tie(x.start, x.end, x.seq, x.shape, x.stack, x.lane, x.state, x.measured);
}
auto fieldsOf(Is<Timeout> auto& x) {
    return std::tie(x.lane, x.time, x.rank, x.group, x.seq, x.op, x.timeoutMs);
}
auto fieldsOf(Is<Step> auto& x) {
    return std::tie(x.lane, x.name, x.number, x.range, x.duration);
}
auto fieldsOf(Is<Phase> auto& x) {
    return std::tie(x.lane, x.name, x.range, x.isParent);
}
auto fieldsOf(Is<Trace> auto& x) {
    return std::tie(x.path, x.format, x.host, x.worldSize, x.isDump, x.holdsFirstCall, x.cutOff,
                    x.sliceCount, x.unfinishedCount, x.extent, x.view, x.groups, x.processes,
                    x.lanes, x.counters, x.devices, x.processGroups, x.shapes, x.stacks, x.calls,
                    x.timeouts, x.steps, x.phases);
}

}  // namespace ranklane
