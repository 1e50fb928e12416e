#pragma once

#include <span>

#include "core/model/log_event.h"

/// What producers print, as data. A new wording is one more entry in wordings.cpp.
namespace ranklane::logs {

/// What a matching line is.
enum class Role : std::uint8_t {
    Event,    ///< Of the line's writer.
    Report,   ///< An event of the processes that its groups name.
    Thrown,   ///< An exception, outside a traceback. An Event that also matches gives its kind.
    Ignored,  ///< A launcher's own exception, which tells nothing.
    TracebackStart,
    TracebackFrame,
    Chained,
    Harmless,     ///< The next traceback ends no process.
    ChildRaised,  ///< The next traceback is that of a local rank.
    DumpStart,
    ThreadStart,
    InnerFrame,  ///< Of a list that starts with the innermost.
    CallStackStart,
    GroupTag,
    CallStatus,
    SummaryField,
    Launcher,  ///< Shows that one task or host runs several ranks.
    Address,
    StallStart,
    StallEntry,
    CountsStart,
    CountsEntry,
    LooksLikeError,
    LooksLikeWarning,
    MayBeTimed,
};

/// `pattern` is RE2's, is searched for in a line without its prefixes, and gives its fields as
/// named groups. A test reads `sample`, which must match no earlier wording of the same role.
struct Wording {
    Role role = Role::Event;
    EventKind kind = EventKind::Other;
    std::string_view pattern;
    std::string_view sample;
};

/// Where several match, the first counts.
std::span<const Wording> allWordings();

/// Nine in ten lines of a large log may start so.
inline constexpr std::string_view kChatter = "NCCL INFO ";
/// Whether it is such a line, and none of the few that have a wording. No pattern is tried on it.
bool isIdleChatter(std::string_view body);

}  // namespace ranklane::logs
