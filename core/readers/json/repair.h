#pragma once

#include <string>
#include <string_view>

#include "core/base/import_notes.h"

/// Rewrites damaged JSON as valid JSON. This is the slow path, for what simdjson refuses.
namespace ranklane::json {

/// Values nested deeper are refused.
inline constexpr int kMaxDepth = 256;

enum class Outcome : std::uint8_t { Complete, Incomplete, Unreadable };

struct Repaired {
    Outcome outcome = Outcome::Unreadable;
    std::size_t end = 0;        ///< Just past the value, when it is complete.
    std::uint32_t repairs = 0;  ///< For `noteRepairs`. Zero for valid JSON.
};

/// Appends the value that starts at `text[at]` to `out`, if it is complete. `moreFollows` says
/// that `text` is not the end of the file. Throws ReadError beyond kMaxDepth.
Repaired repairValue(std::string_view text, std::size_t at, bool moreFollows, std::string& out);

void noteRepairs(ImportNotes& notes, std::uint32_t repairs, std::string_view at);

/// Whether `token` is a number by JSON's grammar.
bool isNumber(std::string_view token);

}  // namespace ranklane::json
