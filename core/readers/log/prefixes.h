#pragma once

#include <optional>
#include <string>

namespace ranklane::logs {

/// Who printed a line or is named in it, as far as that one line says.
struct Speaker {
    std::optional<int> rank;
    /// From one `[rankN]:`. A launcher can be set to print a local rank so, and then lines with
    /// both show it.
    bool rankMayBeLocal = false;
    bool hasBothRanks = false;
    std::optional<int> localRank;
    std::optional<int> task;  ///< Slurm's, which is a rank or a launcher of several.
    /// A launcher names it, so `task` is that launcher's and not its own.
    bool isNamed = false;
    /// Its number in some group. It stands in where the group seems to be that of all ranks.
    std::optional<int> groupRank;
    std::optional<std::int64_t> pid;
    std::optional<int> gpu;
    std::string host;
    std::string address;
    std::string busId;
    std::string role;  ///< A launcher's label, such as "default3".

    auto operator<=>(const Speaker&) const = default;
    /// With only what a launcher's neighbours on its host share.
    Speaker neighbour() const { return {.task = task, .isNamed = true, .host = host}; }
};

/// Copies `line` into `plain` without colours, cursor moves, titles and other control codes.
void removeTerminalCodes(std::string_view line, std::string& plain);

struct Prefixed {
    std::string_view body;   ///< It keeps its indentation.
    std::string_view stamp;  ///< A platform's time, where it stood among the prefixes.
};
/// Takes stacked prefixes off the start of `line`, and adds what they say to `speaker`.
Prefixed takePrefixes(std::string_view line, Speaker& speaker);

/// Where a `[rankN]:` starts that is glued to other text; npos if none is.
std::size_t findGluedRank(std::string_view body);

}  // namespace ranklane::logs
