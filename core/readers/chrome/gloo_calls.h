#pragma once

#include <map>

#include "core/readers/chrome/kineto_header.h"

namespace ranklane::chrome {

CollectiveCall callOf(LaneId lane, const Slice& slice);

/// The `gloo:` annotations of a Kineto trace. They name neither group nor peer; but each group has
/// threads of its own, and a send lies in an operator that names the peer.
class GlooCalls {
public:
    explicit GlooCalls(TraceBuilder& builder) : builder_(builder) {}

    void addCall(LaneId lane, const Slice& slice, const Label& label, std::string_view args);
    /// Takes any `c10d::` operator.
    void addOperator(LaneId lane, const Slice& slice, const Label& label, std::string_view args);
    void finish(const KinetoHeader& header);

private:
    std::map<LaneId, std::uint32_t> findPools(std::size_t groupCount) const;
    std::optional<int> localPeerOf(const CollectiveCall& call) const;

    TraceBuilder& builder_;
    std::vector<CollectiveCall> calls_;
    std::map<std::pair<LaneId, Nanos>, int> peers_;  ///< By the operator's lane and start.
};

}  // namespace ranklane::chrome
