#include "core/readers/log/lines/labels.h"

#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::logs {
namespace {

// These run on every line of gigabytes, so they are written out, and not patterns.

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestLabel = 160;

/// Each returns the length of its prefix, or 0 and leaves the source as it was.
using TakePrefix = std::size_t (*)(std::string_view, Source&);

std::string_view digitsAfter(std::string_view text, std::string_view key) {
    const std::size_t at = text.find(key);
    return at == kNowhere ? "" : digitsAt(text, at + key.size());
}

std::string_view nameAt(std::string_view text) {
    const auto isPart = [](char c) {
        return isLetter(c) || isDigit(c) || c == '-' || c == '.' || c == '_';
    };
    text = text.substr(0, kLongestLabel);
    return text.substr(
        0, static_cast<std::size_t>(std::ranges::find_if_not(text, isPart) - text.begin()));
}

bool endsLabel(std::string_view text, std::size_t at) {
    return text.substr(at, 2) == ": " || text.substr(at) == ":";
}

bool isUnlabelled(const Source& source) {
    return !source.isOneProcess() && !source.task && source.host.empty() && source.address.empty();
}

/// `srun -l`: "12: ". It is the outermost label, so a number further in is text.
std::size_t takeTask(std::string_view text, Source& source) {
    const std::string_view digits = digitsAt(text, 0);
    if (!endsLabel(text, digits.size()) || !isUnlabelled(source)) return 0;
    source.task = parseRank(digits);
    return source.task ? std::min(text.size(), digits.size() + 2) : 0;
}

/// NCCL: "host:pid:tid [device] ".
std::size_t takeNcclHead(std::string_view text, Source& source) {
    const std::string_view host = nameAt(text);
    std::size_t at = host.size();
    if (host.empty() || text.substr(at, 1) != ":") return 0;
    const std::string_view pid = digitsAt(text, at + 1);
    at += pid.size() + 1;
    if (pid.empty() || text.substr(at, 1) != ":") return 0;
    at += digitsAt(text, at + 1).size() + 1;
    if (text.substr(at, 2) != " [") return 0;
    const std::string_view device = digitsAt(text, at + 2);
    at += device.size() + 2;
    if (text.substr(at, 2) != "] " || !contains(text.substr(at, 120), "NCCL ")) return 0;
    source.host = host;
    source.pid = parseNumber<std::int64_t>(pid);
    return at + 2;
}

/// pdsh: "node-07: ". A key of the program's own looks the same, so it must look like a host.
std::size_t takeHost(std::string_view text, Source& source) {
    const std::string_view name = nameAt(text);
    if (name.size() < 2 || !endsLabel(text, name.size()) || !isUnlabelled(source)) return 0;
    const std::string_view rest = text.substr(std::min(text.size(), name.size() + 2));
    const bool isAddress = std::ranges::count(name, '.') == 3 && isDigit(name.front());
    const bool isNumbered = isLetter(name.front()) && std::ranges::any_of(name, isDigit) &&
                            !contains(name, "_") && !name.ends_with("Error") &&
                            !containsAny(lowercase(name), {"step", "iter", "epoch", "rank", "loss",
                                                           "python", "torch", ".py", ".sh", "top"});
    if (!isAddress && !isNumbered && !rest.starts_with("[rank")) return 0;
    const std::size_t percentAt = skipSpace(rest, 0);
    // The title of a progress bar.
    if (rest.substr(percentAt + digitsAt(rest, percentAt).size()).starts_with("%|")) return 0;
    (isAddress ? source.address : source.host) = name;
    return text.size() - rest.size();
}

/// mpirun: "[1,3]<stdout>:" or "[1,mpirank:3,host]<stdout>:".
std::size_t takeMpiTag(std::string_view text, Source& source) {
    const std::string_view inside = text.substr(0, text.substr(0, kLongestLabel).find(']'));
    const std::string_view stream = text.substr(inside.size(), 10);
    if (stream != "]<stdout>:" && stream != "]<stderr>:") return 0;
    const std::string_view named = digitsAfter(inside, "mpirank:");
    source.rank = parseRank(named.empty() ? digitsAfter(inside, ",") : named);
    return inside.size() + stream.size();
}

/// PyTorch's "[rank9]:", and torchrun's "[default3]:", "[host:3]:" and "[trainer22|3]:".
std::size_t takeRole(std::string_view text, Source& source) {
    const std::size_t close = text.substr(0, kLongestLabel).find(']');
    if (close == kNowhere || close < 3 || !standsAt(text, close, "]:")) return 0;
    const std::string_view role = text.substr(1, close - 1);
    std::size_t numberAt = role.size();
    while (numberAt > 0 && isDigit(role[numberAt - 1])) --numberAt;
    const std::optional<int> number = parseRank(role.substr(numberAt));
    const std::string_view word = role.substr(0, numberAt);
    if (!number) return 0;
    if (word.size() != 4 || !standsAt(word, 0, "rank")) {
        if (word.empty() || contains(word, " ") || word.ends_with(".py:")) return 0;
        source.localRank = number;
        source.role = role;
        if (word.ends_with(':')) source.host = word.substr(0, word.size() - 1);
        return close + 2;
    }
    const bool isFirst = !source.rank && !source.localRank;
    if (source.rankMayBeLocal)
        std::tie(source.localRank, source.hasBothRanks) = std::pair(source.rank, true);
    source.rank = number;
    source.rankMayBeLocal = isFirst;
    return close + (standsAt(text, close, "]: ") ? 3 : 2);
}

/// Ray's "(Actor pid=7, ip=10.0.0.2) ", and vLLM's "(VllmWorker rank=2 pid=7) ".
std::size_t takeActor(std::string_view text, Source& source) {
    const std::size_t close = text.substr(0, kLongestLabel).find(')');
    const std::string_view inside = text.substr(0, close);
    if (close == kNowhere || digitsAfter(inside, " pid=").empty()) return 0;
    const bool isInActor = source.pid.has_value();
    source.pid = parseNumber<std::int64_t>(digitsAfter(inside, " pid="));
    if (const std::size_t at = inside.find("ip="); at != kNowhere) {
        const std::string_view name = nameAt(inside.substr(at + 3));
        (name.empty() || isDigit(name.front()) ? source.address : source.host) = name;
    }
    // With stages or replicas, a tensor-parallel rank is not global.
    if (contains(inside, "Worker") && !containsAny(inside, {"PP", "DP"}) && !isInActor) {
        const std::string_view named = digitsAfter(inside, " rank=");
        source.rank = parseRank(named.empty() ? digitsAfter(inside, "TP") : named);
    }
    return std::min(text.size(), close + 2);
}

/// kubectl's "[pod/worker-0/main] ".
std::size_t takePod(std::string_view text, Source& source) {
    const std::size_t close = text.substr(0, kLongestLabel).find(']');
    if (!text.starts_with("[pod/") || close == kNowhere) return 0;
    source.pod = nameAt(text.substr(5));
    return std::min(text.size(), close + 2);
}

/// Compose's "worker-1  | ". Its names end in the replica's number.
std::size_t takeContainer(std::string_view text, Source& source) {
    const std::string_view name = nameAt(text);
    const std::size_t bar = text.find_first_not_of(' ', name.size());
    const std::size_t beforeNumber = name.find_last_not_of("0123456789");
    if (bar == kNowhere || bar == name.size() || text[bar] != '|' ||
        beforeNumber + 1 >= name.size() || beforeNumber == kNowhere ||
        !contains("-_", name.substr(beforeNumber, 1)) || !isLetter(name.front()) ||
        !source.pod.empty() ||
        isOneOf(lowercase(name.substr(0, beforeNumber)), {"step", "iter", "epoch", "batch"}))
        return 0;
    source.pod = name;
    return std::min(text.size(), bar + 2);
}

}  // namespace

std::string_view digitsAt(std::string_view text, std::size_t at) {
    text = text.substr(std::min(at, text.size()));
    return text.substr(
        0, static_cast<std::size_t>(std::ranges::find_if_not(text, isDigit) - text.begin()));
}

std::size_t takeLabel(std::string_view text, Source& source, bool followsLevel) {
    const auto firstOf = [&](std::initializer_list<TakePrefix> takers) -> std::size_t {
        for (const TakePrefix take : takers) {
            if (const std::size_t length = take(text, source)) return length;
        }
        return 0;
    };
    if (text.starts_with('[')) {
        const std::size_t length = takeRole(text, source);
        return length > 0 ? length : firstOf({takeMpiTag, takePod});
    }
    if (text.starts_with('(')) return takeActor(text, source);
    // Each of the others is a name before a colon or a bar.
    const std::string_view after = text.substr(nameAt(text).size());
    if (!after.starts_with(':') && !after.substr(skipSpace(after, 0)).starts_with('|')) return 0;
    // After a level, "resnet50: " is a logger's name.
    if (followsLevel && !contains(text.substr(0, kLongestLabel), ": [rank"))
        return firstOf({takeNcclHead, takeTask});
    return firstOf({takeNcclHead, takeTask, takeHost, takeContainer});
}

}  // namespace ranklane::logs
