#include "core/readers/log/lines/containers.h"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "core/base/errors.h"
#include "core/readers/log/lines/timestamp.h"
#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

using Json = nlohmann::json;

/// A title and empty rows may stand above a header.
constexpr std::size_t kLatestHeader = 5;
constexpr std::ptrdiff_t kMostBrackets = 4096;

enum class Holds : std::uint8_t { Message, Exception, Time, Level, Pod, Rank, Nothing, Field };

Holds meaningOf(std::string_view key) {
    const std::string name = lowercase(withoutPrefix(trimmed(key), "@"));
    if (isOneOf(name, {"log", "message", "msg", "line", "textpayload", "event"}))
        return Holds::Message;
    if (isOneOf(name, {"exc_info", "exception", "traceback", "stack_trace", "stacktrace"}))
        return Holds::Exception;
    if (isOneOf(name,
                {"time", "timestamp", "ts", "asctime", "datetime", "date", "__realtime_timestamp"}))
        return Holds::Time;
    if (isOneOf(name, {"level", "levelname", "severity", "lvl"})) return Holds::Level;
    if (isOneOf(name,
                {"pod", "pod_name", "_hostname", "hostname", "host", "logstream", "logstreamname"}))
        return Holds::Pod;
    if (isOneOf(name, {"rank", "global_rank"})) return Holds::Rank;
    return name == "stream" || name.starts_with('_') ? Holds::Nothing : Holds::Field;
}

/// A date as it is, and an epoch time in any unit as a date. Empty for anything else.
std::string stampOf(std::string_view value) {
    for (const int scale : {9, 6, 3, 0}) {
        const Nanos time = parseScaled(value, scale).value_or(0);
        if (time >= 2 * kEarliestWallClock && isValidTime(time + 400 * kDay))
            return fmt::format("{:%FT%T}.{:09}Z",
                               fmt::gmtime(static_cast<std::time_t>(time / kSecond)),
                               time % kSecond);
    }
    const auto stamp = findTimestamp(value);
    return stamp ? std::string(value.substr(stamp->first, stamp->end - stamp->first)) : "";
}

std::string textOf(const Json& value) {
    if (value.is_string()) return value.get<std::string>();
    if (value.is_number() || value.is_boolean()) return value.dump();
    // The journal writes a message with colours as a list of bytes.
    std::string bytes;
    for (const Json& each : value.is_array() ? value : Json::array()) {
        if (!each.is_number_unsigned()) return {};
        bytes += static_cast<char>(each.get<std::uint8_t>());
    }
    return bytes;
}

struct Unwrapped {
    std::optional<std::string> message;
    std::string exception, time, level, pod, rank, fields;
    bool isOfPlatform = false;

    void take(const std::string& key, const Json& value) {
        const std::string text = textOf(value);
        switch (meaningOf(key)) {
            case Holds::Message:
                if (!value.is_number() && !value.is_object() && !message) message = text;
                break;
            case Holds::Exception: exception = text; break;
            case Holds::Time:
                if (time.empty()) time = stampOf(text);
                if (time.empty()) fields += fmt::format(" {}={}", key, text);
                break;
            case Holds::Level: level = value.is_string() ? text : ""; break;
            case Holds::Pod: pod = text; break;
            case Holds::Rank: rank = value.is_number_unsigned() ? text : ""; break;
            case Holds::Nothing: isOfPlatform = true; break;
            case Holds::Field:
                if (value.is_number()) fields += fmt::format(" {}={}", key, text);
                break;
        }
    }

    std::string prefix() const {
        std::string text = time.empty() ? "" : time + " ";
        if (!pod.empty()) text += "[pod/" + pod.substr(0, 100) + "] ";
        if (!rank.empty()) text += "[rank" + rank + "]: ";
        std::string word = level;
        for (char& c : word) c = isLetter(c) ? static_cast<char>(c & ~0x20) : '_';
        return word.empty() || word.size() > 8 ? text : text + word + " ";
    }
};

std::vector<std::string> cellsOf(std::string_view row, char separator) {
    std::vector<std::string> cells(1);
    bool isQuoted = false;
    for (std::size_t at = 0; at < row.size(); ++at) {
        if (row[at] == '"' && isQuoted && row.substr(at + 1, 1) == "\"")
            cells.back() += row[at++];
        else if (row[at] == '"' && (isQuoted || cells.back().empty()))
            isQuoted = !isQuoted;
        else if (row[at] == separator && !isQuoted)
            cells.emplace_back();
        else
            cells.back() += row[at];
    }
    return cells;
}

/// `lines` end in carriage returns. The last `lineEnds` of them end a line of the file.
void giveLines(std::string_view lines, std::size_t lineEnds, const OnLine& onLine) {
    auto left = static_cast<std::size_t>(std::ranges::count(lines, '\r'));
    for (; lineEnds > left; --lineEnds) onLine("", true);
    for (; left > 0; --left) {
        const std::size_t end = lines.find('\r');
        onLine(lines.substr(0, end), left <= lineEnds);
        lines.remove_prefix(end + 1);
    }
}

}  // namespace

std::optional<std::string> linesOfRecord(const Json& object) {
    if (!object.is_object()) return std::nullopt;
    Unwrapped record;
    for (const auto& [key, value] : object.items()) {
        record.take(key, value);
        if (!value.is_object() || !isOneOf(key, {"labels", "kubernetes", "fields"})) continue;
        for (const auto& [label, name] : value.items()) {
            if (meaningOf(label) == Holds::Pod) record.take(label, name);
        }
    }
    // A data set's rows may have one of these keys too, and a file of metrics a time.
    const bool hasMessage =
        record.message && (!record.time.empty() || !record.level.empty() || record.isOfPlatform);
    if (!hasMessage && (record.time.empty() || record.level.empty())) return std::nullopt;
    std::string text = record.message.value_or("");
    if (text.ends_with('\n')) text.pop_back();
    // A platform's other numbers are its own, and a logger's are the program's.
    if (!record.level.empty() && !contains(text, "\n"))
        text += text.empty() ? trimmed(record.fields) : record.fields;
    if (!record.exception.empty()) text += "\n" + record.exception;
    std::string prefix;
    removeTerminalCodes(record.prefix(), prefix);
    std::string lines;
    std::string plain;
    std::vector<std::string_view> parts = split(text, "\r\n");
    if (parts.empty()) parts.emplace_back();
    for (const std::string_view part : parts) {
        removeTerminalCodes(part, plain);
        lines.append(prefix).append(plain) += '\r';
    }
    return lines;
}

bool Containers::takeHeader(std::string_view line) {
    if (!containsAny(line, {",", ";", "\t"})) return false;
    for (const char separator : {',', ';', '\t'}) {
        std::vector<std::string> cells = cellsOf(line.substr(0, 1024), separator);
        if (std::ranges::count(cells, Holds::Message, meaningOf) == 0 ||
            std::ranges::count(cells, Holds::Time, meaningOf) == 0)
            continue;
        separator_ = separator;
        columns_ = std::move(cells);
        return true;
    }
    return false;
}

void Containers::takeRow(const OnLine& onLine) {
    const std::string row = std::exchange(row_, {});
    const std::vector<std::string> cells = cellsOf(trimmedRight(row), separator_);
    Json object = {{"_csv", true}};
    for (std::size_t i = 0; i < std::min(cells.size(), columns_.size()); ++i)
        object[columns_[i]] = cells[i];
    std::string unread = row;
    std::ranges::replace(unread, '\n', '\r');
    giveLines(linesOfRecord(object).value_or(unread),
              static_cast<std::size_t>(std::ranges::count(row, '\n')), onLine);
}

void Containers::take(std::string_view line, bool endsLine, const OnLine& onLine) {
    if (!columns_.empty()) {
        row_.append(line) += endsLine ? '\n' : '\r';
        isInQuotes_ = isInQuotes_ != (std::ranges::count(line, '"') % 2 == 1);
        if (row_.size() > LineCutter::kLongestLine)
            throw ReadError("a row of its CSV is longer than 16 MiB; a quote may be missing");
        if (!isInQuotes_ && endsLine) takeRow(onLine);
        return;
    }
    if (linesSeen_ < kLatestHeader && !line.empty() && ++linesSeen_ > 0 && takeHeader(line))
        return onLine("", endsLine);
    if (standsAt(line, 0, "{\"") &&
        std::ranges::count(line, '{') + std::ranges::count(line, '[') < kMostBrackets) {
        if (const auto lines = linesOfRecord(Json::parse(line, nullptr, false)))
            return giveLines(*lines, endsLine ? 1 : 0, onLine);
    }
    onLine(line, endsLine);
}

void Containers::finish(const OnLine& onLine) {
    if (!trimmed(row_).empty()) takeRow(onLine);
}

}  // namespace ranklane::logs
