#include "core/readers/nsight/nvtx_payloads.h"

#include "core/base/little_endian.h"

namespace ranklane::nsight {
namespace {

constexpr std::size_t kHeaderBytes = 32;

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
        schemas_.find({readLittleEndian(blob.substr(0, 8)), readLittleEndian(blob.substr(8, 8))});
    if (schema == schemas_.end()) return {};
    const std::string_view body = blob.substr(kHeaderBytes, readLittleEndian(blob.substr(16, 8)));
    Payload payload;
    for (const Field& each : schema->second) {
        if (each.offset > body.size() || each.width > body.size() - each.offset) continue;
        const std::uint64_t bits = readLittleEndian(body.substr(each.offset, each.width));
        payload[each.name] = each.isSigned && each.width == 4 ? static_cast<std::int32_t>(bits)
                                                              : static_cast<std::int64_t>(bits);
    }
    return payload;
}

}  // namespace ranklane::nsight
