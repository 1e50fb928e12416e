#pragma once

#include <string>
#include <vector>

#include "core/model/args_store.h"
#include "core/model/interval_tree.h"

namespace ranklane {

struct Row {
    IntervalTree tree;
    /// Whether each slice lies inside one of the row above. False for overflow rows.
    bool nested = false;
};

/// Where a slice lives in a Detail.
struct SlicePlace {
    LaneId lane = 0;
    std::uint32_t row = 0;
    std::uint32_t index = 0;

    auto operator<=>(const SlicePlace&) const = default;
};

enum class FlowRole : std::uint8_t {
    Start,
    Step,
    End,        ///< Ends at the slice around it.
    EndAtNext,  ///< Ends at the next slice that starts.
};

/// One end of an arrow. Points with equal `name` and `id` form a flow. They are bound to slices
/// only for a selection: a third of all events are flows, and nearly none is ever followed.
struct FlowPoint {
    Nanos time;
    std::uint64_t id;
    LaneId lane;
    LabelId name : 30;
    FlowRole role : 2;
};

inline FlowPoint makeFlowPoint(Nanos time, std::uint64_t id, LaneId lane, LabelId name,
                               FlowRole role) {
    FlowPoint point{time, id, lane, name & ((1U << 30) - 1)};
    point.role = role;  // g++ 12 cannot take this bit-field from braces.
    return point;
}

struct CounterSample {
    Nanos time = 0;
    double value = 0;
};

/// A value over time, with block maxima so that drawing need not visit every sample.
class CounterSeries {
public:
    explicit CounterSeries(std::vector<CounterSample> samples);

    std::span<const CounterSample> samples() const { return samples_; }
    double lowest() const { return lowest_; }
    double highest() const { return highest_; }
    /// The number of samples at or before `time`.
    std::size_t countUpTo(Nanos time) const;
    /// The largest value of samples [first, last), which must not be empty.
    double peak(std::size_t first, std::size_t last) const;

private:
    std::vector<CounterSample> samples_;
    std::vector<std::vector<double>> peaks_;  ///< Level k covers 32^(k+1) samples an entry.
    double lowest_ = 0;
    double highest_ = 0;
};

/// The large part of a Trace. It may leave memory; see DetailSlot.
struct Detail {
    std::vector<Label> labels;
    std::vector<std::vector<Row>> lanes;  ///< By LaneId.
    std::vector<FlowPoint> flows;
    std::vector<CounterSeries> counters;  ///< Parallel to Trace::counters.
    ArgsStore args;

    const IntervalTree& row(SlicePlace place) const { return lanes[place.lane][place.row].tree; }
    const Slice& at(SlicePlace place) const { return row(place).slices()[place.index]; }
    const Label& labelAt(SlicePlace place) const { return labels[at(place).label]; }
    SlicePlace placeOf(LaneId lane, std::uint32_t rowIndex, const Slice& slice) const {
        const Slice* first = lanes[lane][rowIndex].tree.slices().data();
        return {lane, rowIndex, static_cast<std::uint32_t>(&slice - first)};
    }
    std::size_t memoryBytes() const;
};

}  // namespace ranklane
