#pragma once

#include "core/readers/nsight/nvtx_payloads.h"

namespace ranklane::nsight {

/// Joins NCCL's kernels to the API calls that caused them, which carry communicator and size.
class NcclCalls {
public:
    /// `thread` is a globalTid and `process` a globalPid.
    void addRange(std::int64_t thread, Nanos start, std::string_view name, const Payload& payload);
    void addKernel(std::int64_t process, std::int64_t correlation, const CollectiveCall& call,
                   CallShape shape);
    void addLaunch(std::int64_t thread, std::int64_t correlation, Nanos start);

    struct Membership {
        int size = 0;
        int rank = 0;  ///< Local to the communicator.
        std::int64_t communicator = 0;
    };
    /// By process: its largest communicator whose creation was recorded. That need not be the
    /// world's, which may never be made.
    const std::map<std::int64_t, Membership>& largest() const { return largest_; }
    void finish(TraceBuilder& builder) const;

private:
    struct ApiCall {
        Op op = Op::Other;
        std::optional<std::int64_t> communicator;
        std::optional<std::int64_t> bytes;
    };
    struct Kernel {
        CollectiveCall call;
        CallShape shape;
    };

    CallShape describe(const Kernel& kernel, const ApiCall* api, TraceBuilder& builder) const;

    std::multimap<std::pair<std::int64_t, Nanos>, ApiCall> apiCalls_;  ///< By thread and start.
    std::multimap<std::pair<std::int64_t, std::int64_t>, Kernel>
        kernels_;  ///< By process and correlation.
    std::map<std::pair<std::int64_t, Nanos>, std::int64_t>
        launches_;  ///< Correlations, by thread and start.
    std::map<std::int64_t, int> communicatorSizes_;
    std::map<std::int64_t, Membership> largest_;
};

}  // namespace ranklane::nsight
