#pragma once

#include <string>
#include <vector>

#include "core/base/import_notes.h"
#include "core/base/string_pool.h"
#include "core/model/args_store.h"

namespace ranklane::chrome {

/// Joins the two halves of a pooled key. No UTF-8 text holds this byte.
inline constexpr char kKeySeparator = '\xff';

inline std::pair<std::string_view, std::string_view> splitKey(std::string_view key) {
    const std::size_t at = key.find(kKeySeparator);
    return {key.substr(0, at), key.substr(at + 1)};
}

/// One event, with its strings and args as indices into its Chunk.
struct RawEvent {
    Nanos time = 0;
    Nanos duration = 0;
    std::uint64_t id = 0;
    std::uint32_t label = 0;
    std::uint32_t track = 0;
    std::uint32_t args = kNone;
    char phase = '\0';
    bool hasTime : 1 = false;
    bool hasDuration : 1 = false;
    bool badDuration : 1 = false;
    bool timeWasString : 1 = false;
    bool localId : 1 = false;
    bool bindsToEnclosing : 1 = false;
    bool flowIn : 1 = false;
    bool flowOut : 1 = false;
    bool unmeasured : 1 = false;  ///< From `"measured": false`, which Ranklane's exports write.
};

/// The totals of a `[memory]` event. A trace can hold millions, so they are read in parallel.
struct MemoryReading {
    std::uint32_t event = 0;
    int device = -1;  ///< -1 is the host.
    std::int64_t allocated = 0;
    std::int64_t reserved = 0;
};

/// The events of about a megabyte of text. It shares nothing, so any thread can fill it.
struct Chunk {
    std::vector<RawEvent> events;
    StringPool labels;  ///< category, separator, name
    StringPool tracks;  ///< pid, separator, tid
    ArgsBuffer args;
    ArgsBlock packedArgs;
    std::vector<MemoryReading> memory;
    ImportNotes notes;

    /// How much of the text was understood. The rest is the start of an event or, if the array
    /// closed, what follows the array.
    std::size_t consumed = 0;
    bool arrayClosed = false;
};

}  // namespace ranklane::chrome
