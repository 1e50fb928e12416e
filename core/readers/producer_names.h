#pragma once

#include <optional>

#include "core/model/slice.h"

/// What producers' names and args tell a replay. It is worked out when asked for, and not stored,
/// so that it also serves index files of earlier releases.
namespace ranklane {

enum class Purpose : std::uint8_t {
    Unknown,
    LoadsData,
    CollectsGarbage,
    SavesCheckpoint,
    Blocks,         ///< It returns when earlier work is done.
    OrdersStreams,  ///< It makes a stream wait for another's work.
    Microbatch,     ///< A forward or backward pass as a whole.
};

/// Of a copy on a GPU, Blocks means that its launch does.
Purpose purposeOf(const Label& label);

/// A name without what differs from rank to rank or from call to call: hashes, addresses and ids.
std::string_view lastingName(std::string_view name, std::string& room);

/// The number that a launch and its GPU work share.
std::optional<std::int64_t> correlationIn(std::string_view args);
/// The elements of all inputs of an operator, where shapes were recorded.
std::optional<std::int64_t> inputElementsIn(std::string_view args);

}  // namespace ranklane
