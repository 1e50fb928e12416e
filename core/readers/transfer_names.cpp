#include "core/readers/transfer_names.h"

#include <fmt/format.h>

#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {

std::optional<LocalEnds> localEndsIn(std::string_view name) {
    const std::size_t space = name.find(' ');
    const std::size_t arrow = std::min(name.find("->"), name.find("<-"));
    if (arrow == std::string_view::npos || space > arrow) return std::nullopt;
    const std::string_view verb = name.substr(0, space);
    const auto own = parseRank(name.substr(space + 1, arrow - space - 1));
    const auto peer = parseRank(name.substr(arrow + 2));
    return own && peer && (verb.ends_with(":send") || verb.ends_with(":recv"))
               ? std::optional(LocalEnds{*own, *peer})
               : std::nullopt;
}

std::optional<int> globalRank(int local, const ProcessGroup& group) {
    if (local < std::ssize(group.members)) return group.members[static_cast<std::size_t>(local)];
    return group.isDefault() ? std::optional(local) : std::nullopt;
}

std::string withGlobalPeer(std::string_view name, LocalEnds ends, std::optional<int> peer) {
    const std::string_view verb = name.substr(0, name.find(' '));
    const char* direction = verb.ends_with("send") ? "to" : "from";
    return peer ? fmt::format("{} {} rank {}", verb, direction, *peer)
                : fmt::format("{} {} member {} of its group", verb, direction, ends.peer);
}

}  // namespace ranklane
