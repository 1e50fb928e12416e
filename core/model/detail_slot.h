#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "core/model/detail.h"

namespace ranklane {

/// Holds a Trace's Detail, or the means to bring it back. Safe to use from any thread. Whoever
/// holds the returned pointer keeps that Detail alive, whatever happens to the slot.
class DetailSlot {
public:
    using Pointer = std::shared_ptr<const Detail>;
    using Reload = std::function<Pointer()>;

    explicit DetailSlot(Pointer detail) : detail_(std::move(detail)) {}

    /// Null while the detail is out of memory. Never waits for a disk.
    Pointer resident() const;
    /// Brings the detail back if need be; throws ReadError if that fails.
    Pointer get();

    bool canReload() const;
    void setReload(Reload reload);
    /// Needs a Reload.
    void evict();
    /// Grows with every use of any slot: the lowest is the least recently used.
    std::uint64_t lastUse() const { return lastUse_; }

private:
    mutable std::mutex mutex_;
    std::mutex reloading_;
    Pointer detail_;
    Reload reload_;
    mutable std::atomic<std::uint64_t> lastUse_ = 0;
};

}  // namespace ranklane
