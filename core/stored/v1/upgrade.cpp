#include "core/stored/v1/upgrade.h"

#include "core/text/strings.h"

namespace ranklane::stored::v1 {

void upgrade(Trace& trace, std::vector<Label>& labels) {
    trace.cutOff = trace.notes.countOf("cut-off") > 0;
    trace.simulated = trace.notes.countOf("simulated") > 0;
    trace.timesAreLaidOut = trace.notes.countOf("no-clock") > 0;
    trace.operationsWithoutArrivals = trace.notes.countOf("no-ticks");

    for (Process& process : trace.processes) {
        if (!process.isGpu && isOneOf(trace.format, {"kineto", "nsight"}))
            process.pid = parseNumber<std::int64_t>(process.id);
    }
    for (const CallShape& shape : trace.shapes) {
        if (shape.group == kNone) continue;
        ProcessGroup& group = trace.processGroups[shape.group];
        group.hasTransfers = group.hasTransfers || isPointToPoint(shape.op);
        group.runsOnHost = shape.name.starts_with("gloo:");
    }
    for (Device& device : trace.devices) {
        auto entry = device.numbers.extract("maxSharedMemoryPerMultiProcessor");
        if (entry) device.numbers.try_emplace(device_key::kSharedPerSm, entry.mapped());
    }
    const bool hasMemoryEvents = std::ranges::count(labels, "[memory]", &Label::name) > 0;
    for (Counter& counter : trace.counters) {
        counter.derived =
            hasMemoryEvents && counter.inBytes &&
            (counter.name.ends_with(" allocated") || counter.name.ends_with(" reserved"));
    }
    for (Label& label : labels) {
        label.takesArrows = label.category == "cuda_sync";
        label.wrapsCollective = label.name == "record_param_comms" ||
                                label.name.starts_with("c10d::") || label.name.starts_with("nccl");
    }
}

}  // namespace ranklane::stored::v1
