#pragma once

#include <map>
#include <memory>

#include "core/model/log_event.h"
#include "core/model/log_section.h"

namespace re2 {
class RE2;
}

/// What producers print, as data. docs/rules.md describes the language.
namespace ranklane::rules {

/// What a matching line is. All but the first are markers, which steer the reading of blocks.
enum class Role : std::uint8_t {
    Event,
    Thrown,     ///< An exception, outside a traceback. An Event that also matches gives its kind.
    Dying,      ///< Only a process that is ending prints it.
    Aftermath,  ///< Printed around a failure, such as a native frame. It shows no progress.
    TracebackStart,
    TracebackFrame,
    Chained,
    Harmless,     ///< The next traceback is of no consequence.
    InThread,     ///< The next traceback ends a thread, and not its process.
    Uncaught,     ///< The next traceback ends its process.
    Wrapper,      ///< An exception that only passes on the next.
    ChildRaised,  ///< The next traceback is that of a local rank.
    DumpStart,
    ThreadStart,
    InnerFrame,  ///< Of a list that starts with the innermost.
    CallStackStart,
    CallFrame,
    GroupTag,
    CallStatus,
    SummaryField,
    Launcher,  ///< Shows that one task or host runs several ranks.
    Start,     ///< A launcher prints it once, as it starts.
    Server,
    Member,  ///< Tells a process's rank, or the job's size.
    Address,
    Folded,
    StallStart,
    StallEntry,
    CountsWorld,
    CountsStart,
    CountsEntry,
    Plan,       ///< The steps or epochs that the job is to run.
    Recovered,  ///< What was reported as stuck has gone on.
    Saving,     ///< A checkpoint is being written, or has been.
    Evaluating,
    NamesRank,
    LooksFatal,
    LooksLikeError,
    LooksLikeWarning,
    MayBeStep,
};

/// Whether a line means that its process or its job ends.
enum class Ends : std::uint8_t {
    Always,     ///< Steps after it are late output, or those of others.
    Usually,    ///< Unless progress follows.
    IfLast,     ///< Unless a few ordinary lines follow.
    Sometimes,  ///< It is a warning, which counts where the job then fails.
};

struct Rule {
    RuleNote note;
    Role role = Role::Event;
    EventKind kind = EventKind::Other;
    bool isIgnored = false;
    Ends ends = Ends::Usually;
    /// It tells of the processes that its groups name, or of the whole job, and not of its writer.
    bool isAboutOthers = false;
    bool isFromKernel = false;
    bool isStuckItself = false;
    /// Two groups: it matches only where the first holds the greater number.
    std::vector<std::string> ifGreater;
    std::shared_ptr<const re2::RE2> pattern;
    /// Where it tells digits apart: the pattern that does not. See any_digits.h.
    std::optional<std::string> widened;
    std::map<std::string, int, std::less<>> groups;
    std::vector<std::string> samples;
};

}  // namespace ranklane::rules
