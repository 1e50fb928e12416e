#include "core/base/parallel.h"

#ifdef __linux__
#include <sched.h>
#endif

#include <algorithm>
#include <chrono>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace ranklane {

int availableCores() {
#ifdef __linux__
    // Under Slurm or taskset, a process may use fewer cores than the machine has.
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

void repeatOnSpareCores(SpareCores& cores, const std::function<bool()>& step) {
    std::atomic<bool> done = false;
    std::mutex failureMutex;
    std::exception_ptr failure;
    const auto stepOnce = [&] {
        try {
            if (!step()) done = true;
        } catch (...) {
            const std::scoped_lock lock(failureMutex);
            if (!failure) failure = std::current_exception();
            done = true;
        }
    };
    std::vector<std::thread> helpers;
    while (!done) {
        if (cores.tryTake()) {
            try {
                helpers.emplace_back([&] {
                    while (!done) stepOnce();
                    cores.giveBack();
                });
                continue;
            } catch (const std::system_error&) {
                // No thread to be had: the core stays taken, and this thread does the work.
            }
        }
        stepOnce();
    }
    // While this thread only waits, the helpers' own work may use its core.
    const bool waits = !helpers.empty();
    if (waits) cores.giveBack();
    for (std::thread& helper : helpers) helper.join();
    if (waits) cores.tryTake();
    if (failure) std::rethrow_exception(failure);
}

void parallelFor(SpareCores& cores, std::size_t count,
                 const std::function<void(std::size_t)>& work) {
    if (count == 0) return;
    if (count == 1) return work(0);
    std::atomic<std::size_t> next = 0;
    repeatOnSpareCores(cores, [&] {
        const std::size_t index = next++;
        if (index < count) work(index);
        return index < count;
    });
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    SpareCores cores(availableCores() - 1);
    parallelFor(cores, count, work);
}

void parallelForMany(std::size_t count, const std::function<void(std::size_t)>& work) {
    // A piece may be a collective of 2 ranks or of 16,000. The first few show how many make a batch
    // that is worth a thread.
    constexpr std::chrono::microseconds kBatchTime{200};
    const auto until = std::chrono::steady_clock::now() + kBatchTime;
    std::size_t size = 0;
    while (size < count && (size == 0 || std::chrono::steady_clock::now() < until)) work(size++);
    if (size == count) return;
    parallelFor((count - 1) / size, [&](std::size_t batch) {
        for (std::size_t i = (batch + 1) * size; i < std::min(count, (batch + 2) * size); ++i)
            work(i);
    });
}

}  // namespace ranklane
