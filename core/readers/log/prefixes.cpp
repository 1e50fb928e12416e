#include "core/readers/log/prefixes.h"

#include "core/readers/log/timestamp.h"
#include "core/text/strings.h"
#include "core/text/units.h"

// These run on every line of gigabytes, so they are written out, and not patterns.
namespace ranklane::logs {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestLabel = 160;

/// Each returns the length of its prefix, or 0 and leaves the speaker as it was.
using TakePrefix = std::size_t (*)(std::string_view, Speaker&);

std::string_view digitsAt(std::string_view text, std::size_t at) {
    text = text.substr(std::min(at, text.size()));
    return text.substr(
        0, static_cast<std::size_t>(std::ranges::find_if_not(text, isDigit) - text.begin()));
}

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

/// `srun -l`: "12: ". It is the outermost label, so a number further in is text.
std::size_t takeTask(std::string_view text, Speaker& speaker) {
    const std::string_view digits = digitsAt(text, 0);
    if (!endsLabel(text, digits.size()) || speaker != Speaker()) return 0;
    speaker.task = parseRank(digits);
    return speaker.task ? std::min(text.size(), digits.size() + 2) : 0;
}

/// NCCL: "host:pid:tid [device] ".
std::size_t takeNcclHead(std::string_view text, Speaker& speaker) {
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
    speaker.host = host;
    speaker.pid = parseNumber<std::int64_t>(pid);
    return at + 2;
}

/// pdsh: "node-07: ". A key of the program's own looks the same, so it must look like a host.
std::size_t takeHost(std::string_view text, Speaker& speaker) {
    const std::string_view name = nameAt(text);
    if (name.size() < 2 || !endsLabel(text, name.size()) || speaker != Speaker()) return 0;
    const std::string_view rest = text.substr(std::min(text.size(), name.size() + 2));
    const bool isAddress = std::ranges::count(name, '.') == 3 && isDigit(name.front());
    const bool isNumbered =
        isLetter(name.front()) && std::ranges::any_of(name, isDigit) && !contains(name, "_") &&
        !name.ends_with("Error") &&
        !containsAny(lowercase(name), {"step", "iter", "epoch", "rank", "loss"});
    if (!isAddress && !isNumbered && !rest.starts_with("[rank")) return 0;
    (isAddress ? speaker.address : speaker.host) = name;
    return text.size() - rest.size();
}

/// mpirun: "[1,3]<stdout>:" or "[1,mpirank:3,host]<stdout>:".
std::size_t takeMpiTag(std::string_view text, Speaker& speaker) {
    const std::string_view inside = text.substr(0, text.substr(0, kLongestLabel).find(']'));
    const std::string_view stream = text.substr(inside.size(), 10);
    if (stream != "]<stdout>:" && stream != "]<stderr>:") return 0;
    const std::string_view named = digitsAfter(inside, "mpirank:");
    speaker.rank = parseRank(named.empty() ? digitsAfter(inside, ",") : named);
    return inside.size() + stream.size();
}

/// PyTorch's "[rank9]:", and torchrun's "[default3]:", "[host:3]:" and "[trainer22|3]:".
std::size_t takeRole(std::string_view text, Speaker& speaker) {
    const std::size_t close = text.substr(0, kLongestLabel).find(']');
    if (close == kNowhere || close < 3 || text.substr(close, 2) != "]:") return 0;
    const std::string_view role = text.substr(1, close - 1);
    const std::size_t numberAt = role.find_last_not_of("0123456789") + 1;
    const std::optional<int> number = parseRank(role.substr(numberAt));
    const std::string_view word = role.substr(0, numberAt);
    if (!number || word.empty() || contains(word, " ") || word.ends_with(".py:")) return 0;
    if (word != "rank") {
        speaker.localRank = number;
        speaker.role = role;
        if (word.ends_with(':')) speaker.host = word.substr(0, word.size() - 1);
        return close + 2;
    }
    const bool isFirst = !speaker.rank && !speaker.localRank;
    if (speaker.rankMayBeLocal)
        std::tie(speaker.localRank, speaker.hasBothRanks) = std::pair(speaker.rank, true);
    speaker.rank = number;
    speaker.rankMayBeLocal = isFirst;
    return close + (text.substr(close, 3) == "]: " ? 3 : 2);
}

/// Ray's "(Actor pid=7, ip=10.0.0.2) ", and vLLM's "(VllmWorker rank=2 pid=7) ".
std::size_t takeActor(std::string_view text, Speaker& speaker) {
    const std::size_t close = text.substr(0, kLongestLabel).find(')');
    const std::string_view inside = text.substr(0, close);
    if (close == kNowhere || digitsAfter(inside, " pid=").empty()) return 0;
    speaker.pid = parseNumber<std::int64_t>(digitsAfter(inside, " pid="));
    if (const std::size_t at = inside.find("ip="); at != kNowhere)
        speaker.address = nameAt(inside.substr(at + 3));
    // With stages or replicas, a tensor-parallel rank is not global.
    if (contains(inside, "Worker") && !containsAny(inside, {"PP", "DP"})) {
        const std::string_view named = digitsAfter(inside, " rank=");
        speaker.rank = parseRank(named.empty() ? digitsAfter(inside, "TP") : named);
    }
    return std::min(text.size(), close + 2);
}

std::size_t takeLabel(std::string_view text, Speaker& speaker) {
    const auto firstOf = [&](std::initializer_list<TakePrefix> takers) -> std::size_t {
        for (const TakePrefix take : takers) {
            if (const std::size_t length = take(text, speaker)) return length;
        }
        return 0;
    };
    if (text.starts_with('[')) return firstOf({takeRole, takeMpiTag});
    if (text.starts_with('(')) return takeActor(text, speaker);
    return firstOf({takeNcclHead, takeTask, takeHost});
}

/// A platform's time or process id: "2025-02-18T12:54:01Z ", "[80746] ".
std::size_t lengthOfPlatformPrefix(std::string_view text) {
    const std::size_t digits = digitsAt(text, 1).size();
    if (text.starts_with('[') && digits > 0 && text.substr(digits + 1, 2) == "] ")
        return digits + 3;
    const std::size_t stamp = lengthOfLeadingStamp(text);
    const std::string_view stream = text.substr(stamp, 10);
    return stamp + (stamp > 0 && isOneOf(stream, {" stdout F ", " stderr F "}) ? stream.size() : 0);
}

std::size_t endOfEscape(std::string_view line, std::size_t at) {
    const std::string_view kind = line.substr(at + 1, 1);
    if (kind == "]") {
        const std::size_t end = std::min(line.find_first_of("\a\x1b", at + 2), line.size());
        return line.substr(end, 1) == "\a" ? end + 1 : end;
    }
    const char lastInside = kind == "[" ? '?' : '/';
    at += kind == "[" ? 2 : 1;
    while (at < line.size() && line[at] >= ' ' && line[at] <= lastInside) ++at;
    return at + 1;
}

}  // namespace

void removeTerminalCodes(std::string_view line, std::string& plain) {
    plain.clear();
    for (std::size_t at = 0; at < line.size();) {
        if (line[at] == '\x1b') {
            at = endOfEscape(line, at);
            continue;
        }
        // A log that was copied from a web page has these for some of its spaces.
        if (line.substr(at, 2) == "\xC2\xA0") {
            plain += ' ';
            at += 2;
            continue;
        }
        if (static_cast<unsigned char>(line[at]) >= ' ' || line[at] == '\t') plain += line[at];
        ++at;
    }
}

Prefixed takePrefixes(std::string_view line, Speaker& speaker) {
    constexpr int kMostPrefixes = 8;
    Prefixed result{line};
    for (int taken = 0; taken < kMostPrefixes; ++taken) {
        std::string_view rest = result.body.substr(skipSpace(result.body, 0));
        std::size_t length = takeLabel(rest, speaker);
        if (length == 0) {
            // A time with no label after it is the program's own.
            const std::string_view stamp = rest.substr(0, lengthOfPlatformPrefix(rest));
            if (stamp.empty()) break;
            rest.remove_prefix(skipSpace(rest, stamp.size()));
            length = takeLabel(rest, speaker);
            if (length == 0) break;
            result.stamp = stamp;
        }
        result.body = rest.substr(length);
    }
    return result;
}

std::size_t findGluedRank(std::string_view body) {
    for (std::size_t at = 0; (at = body.find("[rank", at + 1)) != kNowhere;) {
        const std::size_t digits = digitsAt(body, at + 5).size();
        if (digits > 0 && body.substr(at + 5 + digits, 2) == "]:") return at;
    }
    return kNowhere;
}

}  // namespace ranklane::logs
