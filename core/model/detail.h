#pragma once

#include "core/model/args_store.h"
#include "core/model/points.h"
#include "core/model/row.h"

namespace ranklane {

/// The large part of a Trace, as outlines and the blocks under them. It is a block itself, so a
/// trace that nobody looks at costs only its summary. Read it through a DetailReader.
struct Detail final : BlockContent {
    Type type() const override { return Type::Detail; }
    /// Without the content of its blocks.
    std::size_t memoryBytes() const override;

    Labels labels;
    std::vector<std::vector<Row>> lanes;  ///< By LaneId.
    std::vector<FlowBatch> flows;
    std::vector<CounterSeries> counters;  ///< Parallel to Trace::counters.
    std::vector<ArgsBatch> args;
};
using DetailPointer = std::shared_ptr<const Detail>;

}  // namespace ranklane
