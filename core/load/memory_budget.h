#pragma once

#include "core/model/trace.h"

namespace ranklane {

/// Bounds what traces hold, also while they are read. Summaries stay. When blocks of detail outgrow
/// what those leave, the least recently used go to a spill file, or back to their index.
class MemoryBudget {
public:
    /// Half of `usableMemory`.
    static std::size_t defaultBytes();

    explicit MemoryBudget(std::size_t bytes);

    void setBytes(std::size_t bytes);
    /// For the blocks of the traces that this is to bound.
    const std::shared_ptr<BlockCache>& cache() const { return cache_; }
    /// Counts a trace's summary for as long as it lives.
    static void admit(const Trace& trace);
    /// A sentence on why the budget is not being kept, such as a full disk. Empty if it is.
    std::string problem() const;

private:
    std::shared_ptr<BlockCache> cache_;
};

}  // namespace ranklane
