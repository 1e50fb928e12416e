#include "core/readers/step_log/log_reader.h"

#include <fmt/format.h>

#include <set>

#include "core/readers/file_name_rank.h"
#include "core/readers/step_log/series_layout.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

using namespace steplog;

/// Only this much of a line is read. The rest of a longer one is a dumped tensor or config.
constexpr std::size_t kLongestLine = std::size_t{8} << 10;

bool isText(std::string_view head) {
    // A crash can leave zeros anywhere but at the start.
    head = head.substr(0, std::min<std::size_t>(4096, head.find_last_not_of('\0') + 1));
    const auto isBinary = [](char c) {
        return static_cast<unsigned char>(c) < 0x20 && !isSpace(c) && c != '\x1b' && c != '\b';
    };
    return !head.empty() && std::ranges::count_if(head, isBinary) * 50 <= std::ssize(head) &&
           !head.starts_with("\x89PNG");
}

/// A progress bar redraws itself after a carriage return, so that ends a line too.
void forEachLine(ReadContext& context, ImportNotes& notes,
                 const std::function<void(std::string_view, std::int64_t)>& visit) {
    std::string window(context.chunkBytes, '\0');
    std::string line;
    std::int64_t number = 1;
    while (const std::size_t got = context.bytes.read(window)) {
        context.cancel.check();
        for (const char c : std::string_view(window).substr(0, got)) {
            if (c != '\n' && c != '\r') {
                if (line.size() < kLongestLine && c != '\0') line += c;
                continue;
            }
            if (line.size() == kLongestLine)
                notes.add("long-line", "Only the first 8 KiB of a line are read.",
                          fmt::format("line {}", number));
            if (!line.empty()) visit(line, number);
            line.clear();
            number += c == '\n' ? 1 : 0;
        }
    }
    visit(line, number);
}

std::vector<LogLine> readLines(ReadContext& context, ImportNotes& notes) {
    std::vector<LogLine> lines;
    LogClock clock;
    forEachLine(context, notes, [&](std::string_view text, std::int64_t number) {
        if (std::ranges::none_of(text, isDigit)) return;
        LogLine line = parseLine(text);
        if (!line.step && line.phase.empty() && !line.watchdog && line.group.empty()) return;
        line.number = number;
        if (line.stamp) line.time = clock.resolve(*line.stamp);
        lines.push_back(std::move(line));
    });
    return lines;
}

class LogImporter {
public:
    explicit LogImporter(TraceBuilder& builder) : builder_(builder) {}

    void addSteps(const std::vector<Series>& all) {
        for (const Series& series : all) {
            Speaker speaker = series.speaker;
            if (series.copy > 0 && !speaker.rank)
                speaker.tag = trimmed(fmt::format("{} Process {}", speaker.tag, series.copy));
            std::string name = series.name.empty() ? "steps" : series.name;
            if (series.copy > 0 && speaker.rank) name += fmt::format(" ({})", series.copy);
            const LaneId lane =
                builder_.addLane({.process = processOf(speaker), .id = name, .name = name});
            stepsEnd_ =
                std::max(stepsEnd_.value_or(-kMaxTime), layOutSeries(series, lane, builder_));
            clocked_ = clocked_ && hasClock(series);
            const std::optional<Timestamp>& stamp = series.steps.front()->stamp;
            if (stamp && stamp->midnight && hasClock(series) &&
                !std::exchange(notedTimeZone_, true)) {
                builder_.notes().add("time-zone", "The log's timestamps are taken as UTC.");
            }
        }
    }

    void addTimeouts(const std::vector<LogLine>& lines) {
        std::vector<Timeout>& timeouts = builder_.trace().timeouts;
        std::map<Speaker, std::size_t> latest;
        std::set<std::pair<Speaker, std::int64_t>>
            seen;  // The exception repeats the watchdog's words.
        for (const LogLine& line : lines) {
            Speaker speaker = line.speaker;
            if (line.watchdog && !speaker.rank && line.watchdog->localRank) {
                speaker = {line.watchdog->localRank};
                builder_.notes().add(
                    "rank-may-be-local",
                    "A watchdog line has no global rank. Its rank within the process group is "
                    "used, which is right for the default group.");
            }
            if (line.watchdog && seen.emplace(speaker, line.watchdog->seq).second) {
                latest[speaker] = timeouts.size();
                addTimeout(line, *line.watchdog, speaker);
            }
            const auto own = latest.find(speaker);
            if (own != latest.end() && timeouts[own->second].group.empty())
                timeouts[own->second].group = line.group;
        }
    }

private:
    ProcessId processOf(const Speaker& speaker) {
        const auto [entry, isNew] = processes_.try_emplace(speaker);
        if (isNew) {
            const std::optional<int> rank =
                speaker == Speaker() ? rankInPath(builder_.trace().path) : speaker.rank;
            if (rank != speaker.rank) noteRankFromName(builder_.notes());
            entry->second = builder_.addProcess(
                {.id = "log", .name = "Log", .rank = rank, .owner = speaker.tag});
        }
        return entry->second;
    }

    void addTimeout(const LogLine& line, const Watchdog& watchdog, const Speaker& speaker) {
        const auto [lane, isNew] = watchdogLanes_.try_emplace(speaker);
        if (isNew)
            lane->second = builder_.addLane(
                {.process = processOf(speaker), .id = "watchdog", .name = "watchdog"});
        const Nanos length = watchdog.ranFor.value_or(0);
        Nanos start = stepsEnd_.value_or(0);
        if (clocked_ && line.time)
            start = *line.time - length;
        else
            builder_.notes().add("timeout-placed",
                                 "Timeouts are drawn from the end of the last logged step. The "
                                 "steps after it were not logged.");
        const std::string name = fmt::format("timeout: {} #{}", nameOf(watchdog.op), watchdog.seq);
        builder_.addSlice(lane->second,
                          {start, start + length,
                           builder_.label(name, "log_timeout", Kind::Fault,
                                          watchdog.ranFor ? Form::Span : Form::Mark),
                           builder_.args().add(fmt::format(R"({{"line": {}, "text": {}}})",
                                                           line.number, jsonString(line.text)))});
        builder_.trace().timeouts.push_back({lane->second, start,
                                             builder_.trace().processOf(lane->second).rank, "",
                                             watchdog.seq, watchdog.op, watchdog.timeoutMs});
    }

    TraceBuilder& builder_;
    std::map<Speaker, ProcessId> processes_;
    std::map<Speaker, LaneId> watchdogLanes_;
    std::optional<Nanos> stepsEnd_;
    bool notedTimeZone_ = false;
    bool clocked_ = true;
};

void read(ReadContext& context, TraceBuilder& builder) {
    const std::string_view head = trimmed(context.bytes.peek(256));
    const bool looksLikeJson = head.starts_with('{') || head.starts_with("[[") || head == "[]";
    const std::vector<LogLine> lines = readLines(context, builder.notes());
    LogImporter importer(builder);
    importer.addSteps(findSeries(lines, builder.notes()));
    importer.addTimeouts(lines);
    if (builder.trace().lanes.empty()) {
        throw NotATrace(looksLikeJson
                            ? "it is JSON, but holds no trace events"
                            : "it is text, but holds no trace events, step times or NCCL timeouts");
    }
    builder.trace().format = "step-log";
}

}  // namespace

const Reader kLogReader = {isText, read};

}  // namespace ranklane
