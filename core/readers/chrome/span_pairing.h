#pragma once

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

using SpanEdges = ScratchList<SpanEdge, EarlierTime>;

/// Turns begin and end events into slices. An end closes the innermost open begin of its name, or
/// else the innermost of all; a begin with no end is unfinished. Args of both are merged.
class SpanPairing {
public:
    /// Reads the builder's args, which must have been flushed. `inFileOrder` pairs edges as they
    /// stand in the file, and adds the slices in the order of their begins.
    SpanPairing(TraceBuilder& builder, bool inFileOrder)
        : builder_(builder), args_(builder.args()), inFileOrder_(inFileOrder) {}
    /// Empties `edges`, which are those of one thread or one async id.
    void pair(SpanEdges& edges);

private:
    struct Span {
        std::uint64_t number = 0;  ///< Counts the begins.
        LaneId lane = 0;
        Slice slice;
    };

    void take(const SpanEdge& edge);
    void addClosed();
    std::size_t findOpen(const SpanEdge& end) const;
    ArgsId merged(ArgsId begin, ArgsId end);

    TraceBuilder& builder_;
    ArgsReader args_;
    bool inFileOrder_;
    std::uint64_t begun_ = 0;
    std::vector<Span> open_;  ///< Outermost first.
    /// Held back until time moves on, since a parent with the same times has to be added first.
    std::vector<Span> closed_;
};

}  // namespace ranklane::chrome
