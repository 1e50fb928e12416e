#include "core/readers/nsight/export_lanes.h"

#include <fmt/format.h>

#include <set>

#include "core/readers/file_name_rank.h"
#include "core/readers/nsight/global_ids.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::nsight {

LaneId ExportLanes::thread(std::int64_t globalTid) {
    return laneOf(processOf(globalTid), std::nullopt, globalTid);
}

LaneId ExportLanes::laneOf(std::int64_t process, std::optional<int> device, std::int64_t id) {
    const auto [owner, isNewProcess] = processes_.try_emplace({process, device});
    if (isNewProcess) {
        const std::string pid = std::to_string(pidOf(process));
        const std::string name(baseName(processNames_[process]));
        Process made{.id = pid, .name = (name.empty() ? "pid " : name + " · pid ") + pid};
        if (!device) made.pid = pidOf(process);
        if (device) {
            const int gpu = gpus_.deviceOf(pidOf(process), *device);
            made = {.id = std::to_string(gpu),
                    .name = fmt::format("GPU {}", gpu),
                    .isGpu = true,
                    .device = gpu};
        }
        owner->second = builder_.addProcess(std::move(made));
    }
    const auto [lane, isNew] = lanes_.try_emplace({owner->second, id});
    if (isNew) {
        const std::string number = std::to_string(device ? id : id & 0xFFFFFF);
        lane->second = builder_.addLane({.process = owner->second,
                                         .id = number,
                                         .name = (device ? "stream " : "thread ") + number});
    }
    return lane->second;
}

void ExportLanes::finish(const NcclCalls& nccl) {
    Trace& trace = builder_.trace();
    for (const auto& [key, lane] : lanes_) {
        const auto name = threadNames_.find(key.second);
        if (!trace.processes[key.first].isGpu && name != threadNames_.end() &&
            !name->second.empty())
            trace.lanes[lane].name += " (" + name->second + ")";
    }
    assignRanks(nccl);
}

void ExportLanes::assignRanks(const NcclCalls& nccl) {
    constexpr std::string_view kMpiThread = "MPI Rank ";
    Trace& trace = builder_.trace();
    std::map<std::int64_t, int> mpiRanks;
    for (const auto& [thread, name] : threadNames_) {
        const auto rank = parseRank(withoutPrefix(name, kMpiThread));
        if (rank && name.starts_with(kMpiThread)) mpiRanks[processOf(thread)] = *rank;
    }
    std::set<std::int64_t> all;
    std::set<std::int64_t> withGpu;
    for (const auto& [key, id] : processes_) {
        all.insert(key.first);
        if (key.second) withGpu.insert(key.first);
    }

    // Processes whose largest communicators differ are not all in the world's.
    std::set<std::int64_t> communicators;
    for (const auto& [process, largest] : nccl.largest())
        communicators.insert(largest.communicator);

    bool fromName = false;
    for (const auto& [key, id] : processes_) {
        Process& process = trace.processes[id];
        if (mpiRanks.contains(key.first)) {
            process.rank = mpiRanks[key.first];
        } else if (all.size() == 1 || (withGpu.size() == 1 && withGpu.contains(key.first))) {
            process.rank = rankInPath(trace.path);
            fromName = fromName || process.rank;
        }
        const auto largest = nccl.largest().find(key.first);
        if (!process.rank && largest != nccl.largest().end() && communicators.size() == 1) {
            process.rank = largest->second.rank;
            trace.ranksLocalTo = fmt::format("{:x}", largest->second.communicator);
        }
        if (!process.rank && all.size() > 1)
            process.owner = fmt::format("pid {}", pidOf(key.first));
    }
    if (fromName) noteRankFromName(trace.notes);
    if (!trace.ranksLocalTo.empty())
        trace.notes.add("rank-from-communicator",
                        "Ranks are those in the largest NCCL communicator, which is taken to be "
                        "the whole job's. Put the rank in each file's name to be sure.");
}

}  // namespace ranklane::nsight
