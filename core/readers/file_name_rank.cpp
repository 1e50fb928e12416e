#include "core/readers/file_name_rank.h"

#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// With `whole`, the name must be nothing but the word and the number.
std::optional<int> rankInName(std::string_view original, bool whole) {
    const std::string lower = lowercase(original);
    const std::string_view name = lower;
    for (std::size_t at = 0; (at = name.find("rank", at)) != std::string_view::npos; ++at) {
        const std::string_view before = name.substr(0, at);
        if (before.ends_with("local_") || before.ends_with("local-") || before.ends_with("lora_") ||
            (at > 0 && isLetter(name[at - 1]) && !before.ends_with("global"))) {
            continue;
        }
        std::string_view rest = name.substr(at + 4);
        if (!rest.empty() && contains("-_=. ", rest.substr(0, 1))) rest.remove_prefix(1);
        const std::string_view digits = rest.substr(0, rest.find_first_not_of(kDigits));
        if (whole && (at > 0 || digits != rest)) continue;
        if (const auto rank = parseRank(digits)) return rank;
    }
    return std::nullopt;
}

}  // namespace

std::optional<int> rankInPath(std::string_view path) {
    const std::string_view name = baseName(path);
    if (const auto rank = rankInName(name, false)) return rank;
    if (name.size() == path.size()) return std::nullopt;
    return rankInName(baseName(path.substr(0, path.size() - name.size() - 1)), true);
}

void noteRankFromName(ImportNotes& notes) {
    notes.add("rank-from-name", "The file states no rank. The one in its name is used.");
}

std::optional<int> rankInDumpPath(std::string_view path) {
    if (const auto rank = rankInPath(path)) return rank;
    std::string_view name = baseName(path);
    for (const std::string_view ending :
         {".gz", ".zst", ".xz", ".bz2", ".json", ".pickle", ".pkl"}) {
        if (name.ends_with(ending)) name.remove_suffix(ending.size());
    }
    return parseRank(name.substr(name.find_last_not_of(kDigits) + 1));
}

}  // namespace ranklane
