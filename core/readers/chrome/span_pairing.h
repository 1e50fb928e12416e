#pragma once

#include <span>

#include "core/model/trace_builder.h"

namespace ranklane::chrome {

/// A begin or an end event.
struct SpanEdge {
    Nanos time = 0;
    LabelId label = 0;
    ArgsId args = kNone;
    LaneId lane = 0;
    bool begins = false;
};

/// Turns begin and end events into slices. An end closes the innermost open begin of its name, or
/// else the innermost of all; a begin with no end is unfinished. Args of both are merged.
class SpanPairing {
public:
    /// Reads the builder's args, which must have been flushed.
    explicit SpanPairing(TraceBuilder& builder) : builder_(builder), args_(builder.args()) {}
    /// `edges` are those of one thread or one async id, in the order in which they happened.
    void pair(std::span<const SpanEdge> edges);

private:
    std::size_t findOpen(const SpanEdge& end) const;
    ArgsId merged(ArgsId begin, ArgsId end);

    TraceBuilder& builder_;
    ArgsReader args_;
    /// Lane and index of each open slice, outermost first.
    std::vector<std::pair<LaneId, std::size_t>> open_;
};

}  // namespace ranklane::chrome
