#pragma once

#include "core/readers/nsight/nvtx_payloads.h"

namespace ranklane::nsight {

/// Joins NCCL's kernels to the API calls that caused them, which carry communicator and size.
class NcclCalls {
public:
    /// `thread` is a globalTid and `process` a globalPid.
    void addRange(std::int64_t thread, Nanos start, std::string_view name, const Payload& payload);
    void addKernel(std::int64_t process, std::int64_t correlation, const CollectiveCall& call,
                   std::string name);
    void addLaunch(std::int64_t thread, std::int64_t correlation, Nanos start);

    /// The process's rank in its largest communicator, if its creation was recorded.
    std::optional<int> rankOf(std::int64_t process) const;
    void finish(TraceBuilder& builder) const;

private:
    struct ApiCall {
        Op op = Op::Other;
        std::optional<std::int64_t> communicator;
        std::optional<std::int64_t> bytes;
    };
    struct Kernel {
        CollectiveCall call;
        std::string name;
    };

    CallShape describe(const Kernel& kernel, const ApiCall* api, TraceBuilder& builder) const;

    std::multimap<std::pair<std::int64_t, Nanos>, ApiCall> apiCalls_;  ///< By thread and start.
    std::multimap<std::pair<std::int64_t, std::int64_t>, Kernel>
        kernels_;  ///< By process and correlation.
    std::map<std::pair<std::int64_t, Nanos>, std::int64_t>
        launches_;  ///< Correlations, by thread and start.
    std::map<std::int64_t, int> communicatorSizes_;
    std::map<std::int64_t, std::pair<int, int>> sizeAndRank_;  ///< By process.
};

}  // namespace ranklane::nsight
