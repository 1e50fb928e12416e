#pragma once

#include <unordered_map>

#include "core/readers/chrome/kineto_header.h"

namespace ranklane::chrome {

/// Finds the collective calls and the profiler steps among a Kineto trace's slices. On a GPU a
/// call is its NCCL kernel, never also its launch; under gloo it is the `gloo:` annotation.
class KinetoCalls {
public:
    explicit KinetoCalls(TraceBuilder& builder) : builder_(builder) {}

    void add(LaneId lane, const Slice& slice, const Label& label, std::string_view args) {
        if (label.kind == Kind::Communication)
            addCall(lane, slice, label, args);
        else if (label.kind == Kind::Step)
            addStep(lane, slice, label, args);
        else if (label.kind == Kind::Operator && label.name == "record_param_comms")
            addLaunch(slice, args);
    }
    /// Needs the builder's args flushed.
    void finish(const KinetoHeader& header);

private:
    struct Pending {
        CollectiveCall call;
        /// Set for a kernel with no collective args of its own, which its launch may have.
        std::optional<std::int64_t> externalId;
    };

    void addCall(LaneId lane, const Slice& slice, const Label& label, std::string_view args);
    void addStep(LaneId lane, const Slice& slice, const Label& label, std::string_view args);
    void addLaunch(const Slice& slice, std::string_view args);
    void readCollectiveArgs(std::string_view args, CallShape shape, CollectiveCall& call);
    void guessGroups(const KinetoHeader& header);

    TraceBuilder& builder_;
    std::vector<Pending> pending_;
    std::unordered_map<std::int64_t, ArgsId> launches_;  ///< By external id.
};

}  // namespace ranklane::chrome
