#pragma once

#include "core/model/collective.h"
#include "core/readers/pickle/document.h"

namespace ranklane::recorder {

using pickle::Value;

/// One entry of a dump, the same for every version of the format.
struct Entry {
    const Value* fields = nullptr;
    std::string_view name;
    const Value* groupName = nullptr;
    const Value* groupDescription = nullptr;
    std::optional<std::int64_t> groupId;
    std::optional<std::int64_t> recordId;
    std::int64_t seq = kNoSeq;
    std::int64_t p2pSeq = kNoSeq;
    bool isP2p = false;
    std::optional<Nanos> created;
    std::optional<Nanos> duration;
    std::optional<std::int64_t> timeoutMs;
    CallState state = CallState::Scheduled;
    bool hasState = false;
    const Value* inputSizes = nullptr;
    const Value* outputSizes = nullptr;
    const Value* dtypes = nullptr;
    const Value* frames = nullptr;

    std::uint32_t group = kNone;
    /// False where another entry stands for this one in a coalesced batch.
    bool isCall = true;
    /// For the entry that stands for a batch of collectives: how many before it are its members.
    std::size_t batchSize = 0;
};

Entry readEntry(const Value& fields);

/// The members of a coalesced batch have the sizes and stay "scheduled"; the entry that closes it
/// has the state. This gives each member its batch's state and says which entries are calls.
void resolveBatches(std::vector<Entry>& entries);

}  // namespace ranklane::recorder
