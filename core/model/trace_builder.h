#pragma once

#include <map>
#include <memory>

#include "core/base/parallel.h"
#include "core/base/string_pool.h"
#include "core/model/trace.h"

namespace ranklane {

/// What every reader fills. Events may come in any order; `finish` sorts and indexes them.
class TraceBuilder {
public:
    explicit TraceBuilder(std::string path) { trace_.path = std::move(path); }

    /// For the plain parts of the summary: format, devices, calls, steps and the like.
    Trace& trace() { return trace_; }
    ImportNotes& notes() { return trace_.notes; }
    ArgsStore& args() { return detail_.args; }

    ProcessId addProcess(Process process);
    LaneId addLane(Lane lane);
    std::uint32_t addCounter(Counter counter);

    LabelId label(std::string_view name, std::string_view category, Kind kind,
                  Form form = Form::Span);
    const std::vector<Label>& labels() const { return detail_.labels; }
    std::uint32_t shape(const CallShape& shape);
    std::uint32_t stack(const Stack& stack);
    /// Finds or adds the process group of that name.
    std::uint32_t processGroup(std::string_view name);

    void addSlice(LaneId lane, const Slice& slice) { slices_[lane].push_back(slice); }
    std::vector<Slice>& slices(LaneId lane) { return slices_[lane]; }
    void addFlowPoint(const FlowPoint& point) { detail_.flows.push_back(point); }
    void addSample(std::uint32_t counter, CounterSample sample) {
        samples_[counter].push_back(sample);
    }

    /// Added to every time at `finish`, since a file may state it after its events.
    void setTimeBase(Nanos base) { timeBase_ = base; }
    /// Says that a time of exactly 0, far from all others, is a timestamp that was lost.
    void distrustTimeZero() { distrustTimeZero_ = true; }

    std::shared_ptr<Trace> finish(SpareCores& cores);

private:
    void measure();
    void applyTimeBase();
    void arrangeGroups();

    Trace trace_;
    Detail detail_;
    std::vector<std::vector<Slice>> slices_;
    std::vector<std::vector<CounterSample>> samples_;
    StringPool labelKeys_;
    StringPool groupNames_;
    std::map<CallShape, std::uint32_t> shapeIds_;
    std::map<Stack, std::uint32_t> stackIds_;
    Nanos timeBase_ = 0;
    bool distrustTimeZero_ = false;
};

}  // namespace ranklane
