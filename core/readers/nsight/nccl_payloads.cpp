#include "core/readers/nsight/nccl_payloads.h"

#include <fmt/format.h>

#include <set>

#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::nsight {
namespace {

constexpr std::size_t kHeaderBytes = 32;

std::uint64_t littleEndian(std::string_view bytes) {
    std::uint64_t value = 0;
    for (std::size_t i = bytes.size(); i-- > 0;)
        value = value << 8 | static_cast<unsigned char>(bytes[i]);
    return value;
}

/// The width and signedness of an NVTX_PAYLOAD_ENTRY_TYPE. Width 0 is no integer that NCCL uses.
std::pair<std::size_t, bool> integerType(std::int64_t type) {
    switch (type) {
        case 5:
        case 15: return {4, true};
        case 6:
        case 16: return {4, false};
        case 7:
        case 9:
        case 17: return {8, true};
        case 8:
        case 10:
        case 18:
        case 22: return {8, false};
        default: return {0, false};
    }
}

std::optional<std::int64_t> field(const Payload& payload, std::string_view name) {
    const auto found = payload.find(name);
    return found == payload.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

PayloadSchemas::PayloadSchemas(const Database& database) {
    database.forEachRecord("NVTX_PAYLOAD_SCHEMA_ENTRIES", [&](const Record& entry) {
        const auto id = [&](std::string_view column) {
            return static_cast<std::uint64_t>(entry.integer(column).value_or(0));
        };
        const auto [width, isSigned] = integerType(entry.integer("type").value_or(0));
        if (width > 0)
            schemas_[{id("domainId"), id("schemaId")}].push_back(
                {entry.text("name"), id("offset"), width, isSigned});
    });
}

Payload PayloadSchemas::decode(std::string_view blob) const {
    if (blob.size() < kHeaderBytes) return {};
    const auto schema =
        schemas_.find({littleEndian(blob.substr(0, 8)), littleEndian(blob.substr(8, 8))});
    if (schema == schemas_.end()) return {};
    const std::string_view body = blob.substr(kHeaderBytes, littleEndian(blob.substr(16, 8)));
    Payload payload;
    for (const Field& each : schema->second) {
        if (each.offset > body.size() || each.width > body.size() - each.offset) continue;
        const std::uint64_t bits = littleEndian(body.substr(each.offset, each.width));
        payload[each.name] = each.isSigned && each.width == 4 ? static_cast<std::int32_t>(bits)
                                                              : static_cast<std::int64_t>(bits);
    }
    return payload;
}

void NcclCalls::addRange(std::int64_t thread, Nanos start, std::string_view name,
                         const Payload& payload) {
    if (!name.starts_with("nccl") || contains(name, ":")) return;
    const auto communicator = field(payload, "NCCL communicator ID");
    const auto size = field(payload, "No. of ranks");
    const auto rank = field(payload, "Rank");
    if (size && rank && *rank >= 0 && *rank < *size && *size <= kMaxRank) {
        if (communicator) communicatorSizes_[*communicator] = static_cast<int>(*size);
        auto& best = sizeAndRank_[processOf(thread)];
        if (*size > best.first) best = {static_cast<int>(*size), static_cast<int>(*rank)};
    } else if (const Op op = opFromName(name); op != Op::Other) {
        apiCalls_.insert(
            {{thread, start}, {op, communicator, field(payload, "Message size [bytes]")}});
    }
}

void NcclCalls::addKernel(std::int64_t process, std::int64_t correlation,
                          const CollectiveCall& call, std::string name) {
    kernels_.insert({{process, correlation}, {call, std::move(name)}});
}

void NcclCalls::addLaunch(std::int64_t thread, std::int64_t correlation, Nanos start) {
    if (kernels_.contains({processOf(thread), correlation}))
        launches_[{thread, start}] = correlation;
}

std::optional<int> NcclCalls::rankOf(std::int64_t process) const {
    const auto found = sizeAndRank_.find(process);
    return found == sizeAndRank_.end() ? std::nullopt : std::optional(found->second.second);
}

CallShape NcclCalls::describe(const Kernel& kernel, const ApiCall* api,
                              TraceBuilder& builder) const {
    CallShape shape{.op = opFromName(kernel.name), .name = kernel.name};
    if (api == nullptr || !api->communicator) return shape;
    // The payload's peer is local to the communicator, so sends and receives keep the kernel's
    // name.
    if (!isPointToPoint(api->op)) shape.op = api->op;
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
