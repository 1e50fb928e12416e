#include "core/readers/host_list.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/errors.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

void requireFewHosts(std::size_t count) {
    if (count > kMaxRank)
        throw ReadError(fmt::format("it lists over {} hosts", formatCount(kMaxRank)));
}

/// "01-03,7" gives 01, 02, 03 and 7.
std::vector<std::string> expandRanges(std::string_view ranges) {
    std::vector<std::string> numbers;
    for (const std::string_view range : split(ranges, ",")) {
        const std::string_view from = range.substr(0, range.find('-'));
        const auto first = parseNumber<std::uint32_t>(from);
        const auto last = parseNumber<std::uint32_t>(range.substr(range.find('-') + 1));
        if (!first || !last || last < first || from.size() > 10)
            throw ReadError(fmt::format("[{}] is no range of numbers", range.substr(0, 40)));
        requireFewHosts(numbers.size() + (*last - *first));
        for (std::uint64_t number = *first; number <= *last; ++number)
            numbers.push_back(fmt::format("{:0{}}", number, from.size()));
    }
    return numbers;
}

std::vector<std::string> expandNames(std::string_view pattern) {
    constexpr std::size_t kLongestName = 255;
    std::vector<std::string> names = {""};
    while (!pattern.empty()) {
        const bool isRange = pattern.starts_with('[');
        const std::size_t size = isRange ? pattern.find(']') + 1 : pattern.find('[');
        const std::string_view part = pattern.substr(0, size);
        const auto endings =
            isRange ? expandRanges(part.substr(1, size - 2)) : std::vector{std::string(part)};
        pattern.remove_prefix(part.size());
        requireFewHosts(names.size() * endings.size());
        if (endings.empty() || names.back().size() + endings.back().size() > kLongestName)
            throw ReadError("a host's name is empty, or longer than 255 bytes");
        std::vector<std::string> longer;
        for (const std::string& name : names) {
            for (const std::string& ending : endings) longer.push_back(name + ending);
        }
        names = std::move(longer);
    }
    return names;
}

}  // namespace

HostList parseHostList(std::string_view text) {
    static const RE2 kHost(
        R"((?i)[\s,;"']*(?:\w*nodelist=)?((?:[\w.-]|\[[\d,-]+\])+)["']?(?::(\d+)|\s+slots\s*=\s*(\d+))?(?:\s+\w+=\S+)*)");
    HostList hosts;
    for (std::string_view line : split(withoutPrefix(text, "\xEF\xBB\xBF"), "\r\n")) {
        line = line.substr(0, line.find('#'));
        re2::StringPiece rest(line.data(), line.size());
        for (std::string pattern, count, slots;
             RE2::Consume(&rest, kHost, &pattern, &count, &slots);) {
            const std::optional<int> ranks = parseRank(count + slots);
            if (!(count + slots).empty() && !ranks)
                throw ReadError(pattern + " has too many slots");
            for (std::string& name : expandNames(pattern))
                hosts.push_back({std::move(name), ranks});
            requireFewHosts(hosts.size());
        }
        if (!split({rest.data(), rest.size()}, " \t,;\"'").empty())
            throw ReadError(fmt::format("“{}” is neither a node list nor a line of a hostfile",
                                        validUtf8(line.substr(0, 60))));
    }
    if (hosts.empty()) throw ReadError("it lists no host");
    return hosts;
}

}  // namespace ranklane
