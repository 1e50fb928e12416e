#include "core/load/memory_budget.h"

#include "core/load/machine_memory.h"
#include "core/model/memory_shares.h"
#include "core/stored/spilling.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

/// An estimate, which counts each call twice for its place in the matching.
std::size_t summaryBytes(const Trace& trace) {
    std::size_t bytes =
        2 * trace.calls.size() * sizeof(CollectiveCall) +
        2 * trace.shapes.size() * sizeof(CallShape) + trace.lanes.size() * sizeof(Lane) +
        trace.processes.size() * sizeof(Process) + trace.steps.size() * sizeof(Step) +
        trace.groups.size() * sizeof(LaneGroup) + trace.devices.size() * 1500 +
        trace.writers.size() * sizeof(Writer) + sizeof(Trace);
    for (const LaneGroup& group : trace.groups) {
        for (const auto& channel : group.activity.channels) bytes += channel.size();
    }
    for (const LogEvent& event : trace.events)
        bytes += sizeof(event) + event.text.size() + event.details.size();
    for (const PackedStack& stack : trace.stacks) bytes += stack.size() * sizeof(PackedFrame);
    for (const std::string& name : trace.frameNames) bytes += sizeof(std::string) + name.size();
    for (const SeriesTable& table : trace.series) {
        for (const SeriesTable::Chunk& chunk : table.chunks)
            bytes += sizeof(chunk) + (chunk.block ? 2 * sizeof(Block) : chunk.packed.size());
        // A curve keeps a time and a float for each sample, but a GPU's samples only join a band.
        bytes += table.isOfGpu ? 0 : table.rowCount() * table.columns.size() * 12;
    }
    return bytes;
}

}  // namespace

std::size_t MemoryBudget::defaultBytes() {
    return usableMemory() / 2;
}

MemoryBudget::MemoryBudget(std::size_t bytes)
    : cache_(std::make_shared<BlockCache>(stored::spillToCacheFolder())) {
    setBytes(bytes);
}

void MemoryBudget::setBytes(std::size_t bytes) {
    cache_->setLimit(static_cast<std::size_t>(kTracesShare * static_cast<double>(bytes)));
}

void MemoryBudget::admit(const Trace& trace) {
    trace.detail->charge(summaryBytes(trace));
}

std::string MemoryBudget::problem() const {
    const std::string failure = cache_->failure();
    if (!failure.empty()) return "The memory budget is not kept: " + failure;
    const auto charged = static_cast<double>(cache_->chargedBytes());
    if (charged <= static_cast<double>(cache_->budgetedBytes()) / kTracesShare + kBeyondBudget)
        return {};
    return "The memory budget is not kept: what cannot leave memory takes " +
           formatBytes(static_cast<std::int64_t>(charged)) + ".";
}

}  // namespace ranklane
