#pragma once

#include "core/readers/nsight/database.h"

namespace ranklane::nsight {

using Payload = std::map<std::string, std::int64_t, std::less<>>;

/// Decodes the integer fields of NVTX payloads. Any field that does not fit its blob is left out.
class PayloadSchemas {
public:
    explicit PayloadSchemas(const Database& database);
    Payload decode(std::string_view blob) const;

private:
    struct Field {
        std::string name;
        std::uint64_t offset = 0;
        std::size_t width = 0;
        bool isSigned = false;
    };
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Field>>
        schemas_;  ///< By domain and id.
};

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

/// A globalTid holds the thread in its low 24 bits, and the pid in the next 24.
constexpr std::int64_t processOf(std::int64_t globalTid) {
    return globalTid & ~std::int64_t{0xFFFFFF};
}
constexpr std::int64_t pidOf(std::int64_t globalTid) {
    return (globalTid >> 24) & 0xFFFFFF;
}

}  // namespace ranklane::nsight
