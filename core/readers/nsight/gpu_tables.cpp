#include "core/readers/nsight/gpu_tables.h"

#include <array>

namespace ranklane::nsight {
namespace {

using namespace device_key;

constexpr std::array<std::pair<const char*, const char*>, 18> kProperties = {
    {{"totalMemory", kMemory},
     {"computeMajor", kMajor},
     {"computeMinor", kMinor},
     {"smCount", kSms},
     {"maxThreadsPerBlock", kThreadsPerBlock},
     {"maxBlocksPerSm", kBlocksPerSm},
     {"maxRegistersPerBlock", kRegistersPerBlock},
     {"maxRegistersPerSm", kRegistersPerSm},
     {"threadsPerWarp", kWarpSize},
     {"maxShmemPerBlock", kSharedPerBlock},
     {"maxShmemPerBlockOptin", kSharedPerBlockOptIn},
     {"maxShmemPerSm", kSharedPerSm},
     {"l2CacheSize", kL2Cache},
     {"constantMemory", kConstantMemory},
     {"clockRate", kClockHertz},
     {"memoryBandwidth", kMemoryBandwidth},
     {"asyncEngines", "Copy engines"},
     {"maxWarpsPerSm", "Warps per SM"}}};

constexpr std::array<std::pair<const char*, const char*>, 3> kTexts = {
    {{"chipName", "Chip"}, {"busLocation", "Bus"}, {"uuid", "UUID"}}};

Device readDevice(const Record& gpu) {
    Device device{.id = static_cast<int>(gpu.integer("id").value_or(0)), .name = gpu.text("name")};
    for (const auto& [column, key] : kProperties) {
        if (const auto value = gpu.integer(column)) device.numbers[key] = *value;
    }
    for (const auto& [column, key] : kTexts) {
        if (!gpu.bytes(column).empty()) device.texts[key] = gpu.text(column);
    }
    const std::int64_t warps = gpu.integer("maxWarpsPerSm").value_or(0);
    const std::int64_t warpSize = gpu.integer("threadsPerWarp").value_or(32);
    if (warps > 0 && warps < 1 << 16 && warpSize > 0 && warpSize < 1 << 16)
        device.numbers[kThreadsPerSm] = warps * warpSize;
    return device;
}

}  // namespace

GpuTables::GpuTables(const Database& database) {
    database.forEachRecord("TARGET_INFO_GPU", [&](const Record& gpu) {
        devices_.push_back(readDevice(gpu));
        if (const auto cudaId = gpu.integer("cuDevice"))
            gpuOfCudaId_.try_emplace({kAnyProcess, *cudaId}, devices_.back().id);
    });
    database.forEachRecord("TARGET_INFO_CUDA_DEVICE", [&](const Record& link) {
        const auto cudaId = link.integer("cudaId");
        const auto gpuId = link.integer("gpuId");
        if (cudaId && gpuId)
            gpuOfCudaId_[{link.integer("pid").value_or(kAnyProcess), *cudaId}] =
                static_cast<int>(*gpuId);
    });
}

int GpuTables::deviceOf(std::int64_t pid, int cudaId) const {
    for (const std::int64_t process : {pid, kAnyProcess}) {
        if (const auto found = gpuOfCudaId_.find({process, cudaId}); found != gpuOfCudaId_.end())
            return found->second;
    }
    return cudaId;
}

}  // namespace ranklane::nsight
