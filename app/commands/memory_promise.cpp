#include <fmt/format.h>

#include <cstdlib>
#include <list>

#include "app/commands/command.h"
#include "core/base/parallel.h"
#include "core/load/machine_memory.h"
#include "core/load/memory_guard.h"
#include "core/model/memory_shares.h"

namespace ranklane::commands {

void guardMemory(const Options& options, LoadOptions& loading) {
    constexpr std::size_t kMebibyte = std::size_t{1} << 20;
    constexpr std::size_t kBytesOfThread = 32 * kMebibyte;
    const std::size_t budget = memoryOf(options).value_or(MemoryBudget::defaultBytes());
    loading.threads = static_cast<int>(std::min(std::max<std::size_t>(2, budget / kBytesOfThread),
                                                static_cast<std::size_t>(availableCores())));
    // The default budget is only a wish, and gives way for as long as the machine has room.
    const bool isGiven = !options.memory.empty();
    const std::size_t most = isGiven ? budget + kBeyondBudget : usableMemory() / 20 * 19;
    const auto refuse = [isGiven](std::size_t needed) {
        const std::size_t rounded = (needed / (64 * kMebibyte) + 1) * 64;
        complain(fmt::format(
            "these files do not fit in {}: they need about {} MiB. {}, or name fewer files",
            isGiven ? "the memory budget" : "this machine's memory", rounded,
            isGiven ? fmt::format("Pass --memory {}M", rounded) : "Use a larger machine"));
        std::_Exit(Failed);
    };
    // Never freed, like the job that it guards.
    static auto& guards = *new std::list<MemoryGuard>;
    MemoryGuard& guard = guards.emplace_back(loading.budget->cache(), budget, most, refuse);
    if (!loading.keepTraces) return;
    loading.onProgress = [&guard,
                          show = std::move(loading.onProgress)](const LoadProgress& progress) {
        guard.setShareRead(static_cast<double>(progress.bytesRead + 1) /
                           static_cast<double>(progress.bytesInAll + 1));
        if (show) show(progress);
    };
}

}  // namespace ranklane::commands
