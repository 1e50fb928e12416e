#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace ranklane {

/// The cores that this process may use.
int availableCores();

/// Cores that no thread is using. Work on one file borrows them once the other files are done.
class SpareCores {
public:
    explicit SpareCores(int count = 0) : count_(count) {}
    bool tryTake() {
        int count = count_.load();
        while (count > 0 && !count_.compare_exchange_weak(count, count - 1)) {
        }
        return count > 0;
    }
    void giveBack() { ++count_; }

private:
    std::atomic<int> count_;
};

/// Calls `step` until it returns false: on this thread, and on every core that is or becomes
/// spare. The first exception stops the other threads after their step, and is thrown again.
void repeatOnSpareCores(SpareCores& cores, const std::function<bool()>& step);

/// Calls `work(i)` for each i below `count`, in the manner of repeatOnSpareCores.
void parallelFor(SpareCores& cores, std::size_t count,
                 const std::function<void(std::size_t)>& work);
/// The same, on all cores.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);
/// The same for many small pieces of work, which are handed out in batches.
void parallelForMany(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace ranklane
