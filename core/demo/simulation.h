#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/model/collective.h"

namespace ranklane::demo {

/// A transformer trained with sharded data parallelism. The defaults are the demo.
struct JobPlan {
    int ranks = 8;
    int steps = 5;
    int layers = 10;
    /// Its GPU is a third slower in the backward pass.
    std::optional<int> straggler = 5;
    /// After the profile ends, it skips a collective that the others enter. Adds dumps.
    std::optional<int> hungRank = 2;
};

struct KernelPlan {
    std::string_view op;
    std::string_view kernel;
    Nanos duration = 0;
};

/// Some kernels on the compute stream, then one collective on NCCL's.
struct Segment {
    int step = 0;
    std::string name;
    bool backward = false;
    bool endsStep = false;
    std::vector<KernelPlan> kernels;
    Op op = Op::AllReduce;
    std::int64_t elements = 0;
    Nanos end = 0;  ///< Of the collective, on all ranks.
};

/// When one rank does a segment.
struct SegmentTimes {
    std::vector<TimeRange> kernels;
    TimeRange collective;
};

/// Works out when everything happens. The same plan always gives the same times.
class Simulation {
public:
    /// 2025-01-01, as Kineto's `baseTimeNanoseconds`. All other times count from it.
    static constexpr Nanos kBase = 1'735'689'600 * kSecond;
    /// The unit of the pause between steps, and how early a dump shows a call.
    static constexpr Nanos kLead = 400 * kMicrosecond;

    explicit Simulation(const JobPlan& plan);

    const JobPlan& plan() const { return plan_; }
    const std::vector<Segment>& segments() const { return segments_; }
    /// `cursor` is where the rank's compute stream stands, and is moved on. It starts at 0.
    SegmentTimes run(int rank, std::size_t segment, Nanos& cursor) const;

private:
    JobPlan plan_;
    std::vector<Segment> segments_;
};

}  // namespace ranklane::demo
