#include "core/stored/v1/view_keys.h"

#include <fmt/format.h>

namespace ranklane::v1 {
namespace {

using FirstKeys = std::map<std::string, GroupRef, std::less<>>;

/// The rule by which ranks were first keyed, frozen. Files count in order of path: the n-th of a
/// format that claims a rank was "Rank 3 (n)", and the n-th unknown rank of a name "name (n)".
FirstKeys firstKeysOf(const Job& job) {
    FirstKeys keys;
    std::map<std::pair<std::string, std::string_view>, int> uses;
    for (std::uint32_t t = 0; t < job.traces().size(); ++t) {
        const Trace& file = job.trace(t);
        for (std::uint32_t g = 0; g < file.groups.size(); ++g) {
            const LaneGroup& group = file.groups[g];
            std::string key = group.owner.empty() ? file.fileName() : group.owner;
            if (group.rank) key = fmt::format("Rank {}", *group.rank);
            const int use = ++uses[{key, group.rank ? file.format : std::string_view()}];
            if (use > 1) key += fmt::format(" ({})", use);
            keys.try_emplace(std::move(key), GroupRef{t, g});
        }
    }
    return keys;
}

/// A lane's key is its rank's, then a slash and more. A rank's may hold slashes too.
std::string currentKey(const std::string& key, const FirstKeys& known, const Job& job) {
    for (std::size_t end = key.size(); end != 0 && end != std::string::npos;
         end = key.rfind('/', end - 1)) {
        if (const auto found = known.find(std::string_view(key).substr(0, end));
            found != known.end())
            return job.ranks()[job.slotOf(found->second)].key + key.substr(end);
    }
    return key;
}

}  // namespace

SavedView withCurrentKeys(SavedView view, const Job& job) {
    if (!std::exchange(view.hasFirstKeys, false)) return view;
    const FirstKeys known = firstKeysOf(job);
    // Where two lanes have become one, it is open if either was.
    for (const auto& [key, isOpen] : std::exchange(view.lanes.expanded, {})) {
        bool& open = view.lanes.expanded[currentKey(key, known, job)];
        open = open || isOpen;
    }
    for (const std::string& key : std::exchange(view.lanes.pinned, {}))
        view.lanes.pinned.insert(currentKey(key, known, job));
    // Captures of one worker share a clock, so the first one's offset holds for all.
    for (const auto& [key, offset] : std::exchange(view.clocks.typed, {})) {
        const auto found = known.find(key);
        view.clocks.typed.try_emplace(
            found == known.end() ? key : job.offsetKeyOf(job.workerOf(found->second)), offset);
    }
    return view;
}

}  // namespace ranklane::v1
