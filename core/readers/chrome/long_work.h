#pragma once

#include <map>

#include "core/model/trace_builder.h"

namespace ranklane::chrome {

/// On ROCm, a kernel now and then gets a duration of seconds that covers the later work of its own
/// stream. Long work waits here until the rest of its stream is known.
class LongWork {
public:
    explicit LongWork(TraceBuilder& builder) : builder_(builder) {}

    /// False if the slice is for the caller to add.
    bool holdsBack(LaneId lane, const Slice& slice) {
        if (slice.duration() < kShortest || !isOwnWork(slice)) return false;
        held_[lane].push_back(slice);
        return true;
    }
    /// Adds what was held back. An impossible duration becomes unknown, with a note.
    void finish();

private:
    static constexpr Nanos kShortest = 20 * kMillisecond;

    /// Not communication, which may wait for long beside another branch of a CUDA graph.
    bool isOwnWork(const Slice& slice) const {
        return (maskOf(builder_.labels()[slice.label].kind) & maskOf(Kind::Compute, Kind::Copy)) !=
               0;
    }
    void finishLane(LaneId lane, std::vector<Slice>& held);

    TraceBuilder& builder_;
    std::map<LaneId, std::vector<Slice>> held_;
};

}  // namespace ranklane::chrome
