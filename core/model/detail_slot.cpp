#include "core/model/detail_slot.h"

namespace ranklane {

DetailSlot::Pointer DetailSlot::resident() const {
    static std::atomic<std::uint64_t> uses = 0;
    lastUse_ = ++uses;
    const std::scoped_lock lock(mutex_);
    return detail_;
}

DetailSlot::Pointer DetailSlot::get() {
    if (Pointer detail = resident()) return detail;
    const std::scoped_lock onlyOneReload(reloading_);
    Reload reload;
    {
        const std::scoped_lock lock(mutex_);
        if (detail_) return detail_;
        reload = reload_;
    }
    Pointer detail = reload();
    const std::scoped_lock lock(mutex_);
    detail_ = detail;
    return detail;
}

bool DetailSlot::canReload() const {
    const std::scoped_lock lock(mutex_);
    return static_cast<bool>(reload_);
}

void DetailSlot::setReload(Reload reload) {
    const std::scoped_lock lock(mutex_);
    reload_ = std::move(reload);
}

void DetailSlot::evict() {
    Pointer freedOutsideTheLock;
    const std::scoped_lock lock(mutex_);
    if (reload_) freedOutsideTheLock = std::move(detail_);
}

}  // namespace ranklane
