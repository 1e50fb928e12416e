#include "core/readers/nsight/nccl_calls.h"

#include <fmt/format.h>

#include "core/readers/nsight/global_ids.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::nsight {
namespace {

std::optional<std::int64_t> field(const Payload& payload, std::string_view name) {
    const auto found = payload.find(name);
    return found == payload.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

void NcclCalls::addRange(std::int64_t thread, Nanos start, std::string_view name,
                         const Payload& payload) {
    if (!name.starts_with("nccl") || contains(name, ":")) return;
    const auto communicator = field(payload, "NCCL communicator ID");
    const auto size = field(payload, "No. of ranks");
    const auto rank = field(payload, "Rank");
    if (size && rank && *rank >= 0 && *rank < *size && *size <= kMaxRank) {
        if (communicator) communicatorSizes_[*communicator] = static_cast<int>(*size);
        Membership& best = largest_[processOf(thread)];
        if (*size > best.size)
            best = {static_cast<int>(*size), static_cast<int>(*rank), communicator.value_or(0)};
    } else if (const Op op = opFromName(name); op != Op::Other) {
        apiCalls_.insert(
            {{thread, start}, {op, communicator, field(payload, "Message size [bytes]")}});
    }
}

void NcclCalls::addKernel(std::int64_t process, std::int64_t correlation,
                          const CollectiveCall& call, CallShape shape) {
    kernels_.insert({{process, correlation}, {call, std::move(shape)}});
}

void NcclCalls::addLaunch(std::int64_t thread, std::int64_t correlation, Nanos start) {
    if (kernels_.contains({processOf(thread), correlation}))
        launches_[{thread, start}] = correlation;
}

CallShape NcclCalls::describe(const Kernel& kernel, const ApiCall* api,
                              TraceBuilder& builder) const {
    CallShape shape = kernel.shape;
    if (api == nullptr || !api->communicator) return shape;
    // A payload's peer is local to its communicator, so a send or receive keeps the kernel's name.
    if (!isPointToPoint(api->op)) shape.op = api->op;
    shape.isBatch = isPointToPoint(api->op);
    shape.group =
        builder.processGroup(fmt::format("0x{:x}", static_cast<std::uint64_t>(*api->communicator)));
    std::optional<int>& size = builder.trace().processGroups[shape.group].size;
    if (const auto known = communicatorSizes_.find(*api->communicator);
        known != communicatorSizes_.end())
        size = known->second;
    if (!api->bytes || *api->bytes < 0 || *api->bytes > INT64_MAX / kMaxRank) return shape;
    const bool isOneChunk = shape.op == Op::AllGather || shape.op == Op::ReduceScatter ||
                            shape.op == Op::AllToAll || shape.op == Op::Gather ||
                            shape.op == Op::Scatter;
    if (!isOneChunk)
        shape.recordedBytes = api->bytes;
    else if (size)
        shape.recordedBytes = *api->bytes * *size;
    return shape;
}

void NcclCalls::finish(TraceBuilder& builder) const {
    // A launch belongs to the API call since the thread's last launch, if there is just one.
    std::map<std::pair<std::int64_t, std::int64_t>, const ApiCall*> causes;
    std::optional<std::pair<std::int64_t, Nanos>> previous;
    for (const auto& [launch, correlation] : launches_) {
        const bool sameThread = previous && previous->first == launch.first;
        const auto first =
            apiCalls_.upper_bound(sameThread ? *previous : std::pair(launch.first, -kOpenEnd));
        if (std::distance(first, apiCalls_.upper_bound(launch)) == 1)
            causes[{processOf(launch.first), correlation}] = &first->second;
        previous = launch;
    }
    for (const auto& [key, kernel] : kernels_) {
        const auto cause = causes.find(key);
        CollectiveCall call = kernel.call;
        call.shape = builder.shape(describe(
            kernel, cause != causes.end() && kernels_.count(key) == 1 ? cause->second : nullptr,
            builder));
        builder.trace().calls.push_back(call);
    }
}

}  // namespace ranklane::nsight
