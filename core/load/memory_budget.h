#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/model/trace.h"

namespace ranklane {

class SpillFile;

/// Bounds what loaded traces hold. Summaries stay. When detail outgrows its share, the least
/// recently used goes to a spill file, from which its DetailSlot brings it back unchanged.
/// Must be owned by a shared_ptr; the traces that it has moved out keep it alive.
class MemoryBudget : public std::enable_shared_from_this<MemoryBudget> {
public:
    /// Half of `usableMemory`.
    static std::size_t defaultBytes();

    explicit MemoryBudget(std::size_t bytes) : bytes_(bytes) {}

    void setBytes(std::size_t bytes);
    void admit(const std::shared_ptr<const Trace>& trace);
    /// A sentence on why the budget is not being kept, such as a full disk. Empty if it is.
    std::string problem() const;

private:
    struct Entry {
        std::weak_ptr<DetailSlot> slot;
        std::size_t summaryBytes = 0;
        std::size_t detailBytes = 0;
        bool resident = true;
    };

    /// Evicts until the budget holds, but never `keep`.
    void trim(const DetailSlot* keep);
    std::shared_ptr<DetailSlot> chooseVictim(const DetailSlot* keep);
    void spill(const std::shared_ptr<DetailSlot>& slot);
    void markResident(const DetailSlot* slot);

    mutable std::mutex mutex_;
    std::size_t bytes_;
    std::vector<Entry> entries_;
    std::weak_ptr<SpillFile> file_;  ///< Owned by the slots that have something in it.
    std::string problem_;
};

}  // namespace ranklane
