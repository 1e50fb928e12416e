#include "core/analysis/gpu_time.h"

#include "core/analysis/range_union.h"

namespace ranklane {
namespace {

using Work = std::vector<std::pair<TimeRange, KindMask>>;

/// The union of some ranges, with running sums so that any part of it is measured in O(log n).
class Union {
public:
    /// `work` is sorted by start.
    Union(const Work& work, KindMask kinds) {
        for (const auto& [range, kind] : work) {
            if ((kind & kinds) != 0) addToUnion(ranges_, range);
        }
        for (const TimeRange& range : ranges_) sums_.push_back(sums_.back() + range.length());
    }
    Nanos within(TimeRange range) const { return upTo(range.end) - upTo(range.start); }

private:
    Nanos upTo(Nanos time) const {
        const auto i = static_cast<std::size_t>(
            std::ranges::upper_bound(ranges_, time, {}, &TimeRange::end) - ranges_.begin());
        return sums_[i] + (i < ranges_.size() ? std::max<Nanos>(0, time - ranges_[i].start) : 0);
    }

    std::vector<TimeRange> ranges_;
    std::vector<Nanos> sums_{0};
};

struct Unions {
    explicit Unions(const Work& work)
        : compute(work, maskOf(Kind::Compute)),
          comm(work, maskOf(Kind::Communication)),
          kernels(work, maskOf(Kind::Compute, Kind::Communication)),
          all(work, kGpuWork) {}

    TimeSplit split(TimeRange range) const {
        return {.span = range.length(),
                .compute = compute.within(range),
                .comm = comm.within(range),
                .exposedComm = kernels.within(range) - compute.within(range),
                .exposedCopy = all.within(range) - kernels.within(range),
                .idle = range.length() - all.within(range)};
    }

    Union compute, comm, kernels, all;
};

Work workOf(const Trace& trace, const Detail& detail, const Process& gpu, TimeRange within) {
    Work work;
    for (const LaneId lane : gpu.lanes) {
        for (const Row& row : detail.lanes[lane]) {
            for (const Slice& slice : row.tree.overlapping(within)) {
                const KindMask kind = maskOf(detail.labels[slice.label].kind);
                if ((kind & kGpuWork) != 0 && !slice.unfinished() &&
                    slice.start >= trace.view.start)
                    work.emplace_back(slice.range().clippedTo(within), kind);
            }
        }
    }
    std::ranges::sort(work, {}, [](const auto& each) { return each.first.start; });
    return work;
}

}  // namespace

std::vector<GpuTime> measureGpuTime(const Study& study, TimeRange range,
                                    const CancelToken& cancel) {
    std::vector<GpuTime> gpus;
    for (RankSlot slot = 0; slot < study.job().ranks().size(); ++slot) {
        for (const GroupRef part : study.job().ranks()[slot].parts) {
            const Trace& trace = study.job().trace(part.trace);
            const Nanos shift = study.shift(part);
            for (const ProcessId id : study.job().group(part).processes) {
                cancel.check();
                if (!trace.processes[id].isGpu) continue;
                const Work work =
                    workOf(trace, *trace.detail->get(), trace.processes[id], range.shifted(-shift));
                if (work.empty()) continue;
                TimeRange busy;
                for (const auto& each : work) busy.include(each.first);
                const Unions unions(work);
                GpuTime gpu{slot, trace.processes[id].device, busy.shifted(shift),
                            unions.split(busy)};
                for (const Step& step : trace.steps) {
                    const TimeRange inside = step.range.clippedTo(range.shifted(-shift));
                    if (trace.groupOf(step.lane) == part.group && inside.length() > 0)
                        gpu.steps.push_back(
                            {step.number, inside.shifted(shift), unions.split(inside)});
                }
                gpus.push_back(std::move(gpu));
            }
        }
    }
    return gpus;
}

}  // namespace ranklane
