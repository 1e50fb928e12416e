#pragma once

#include "core/readers/nsight/gpu_tables.h"
#include "core/readers/nsight/nccl_calls.h"

namespace ranklane::nsight {

/// The lanes, processes and ranks behind an export's ids. Names may come after the events.
class ExportLanes {
public:
    ExportLanes(const GpuTables& gpus, TraceBuilder& builder) : gpus_(gpus), builder_(builder) {}

    /// Must come before the process's first lane.
    void nameProcess(std::int64_t process, std::string name) {
        processNames_[process] = std::move(name);
    }
    void nameThread(std::int64_t thread, std::string_view name) { threadNames_[thread] = name; }

    LaneId thread(std::int64_t globalTid);
    /// `device` is the process's own number for the GPU.
    LaneId stream(std::int64_t process, int device, std::int64_t id) {
        return laneOf(process, device, id);
    }

    void finish(const NcclCalls& nccl);

private:
    LaneId laneOf(std::int64_t process, std::optional<int> device, std::int64_t id);
    void assignRanks(const NcclCalls& nccl);

    const GpuTables& gpus_;
    TraceBuilder& builder_;
    std::map<std::int64_t, std::string> processNames_;
    std::map<std::int64_t, std::string> threadNames_;
    std::map<std::pair<std::int64_t, std::optional<int>>, ProcessId> processes_;
    std::map<std::pair<ProcessId, std::int64_t>, LaneId> lanes_;
};

}  // namespace ranklane::nsight
