#include "core/readers/log/log_reader.h"

#include "core/io/sources.h"
#include "core/readers/log/json_logs.h"
#include "core/readers/log/log_names.h"
#include "core/readers/log/log_scan.h"

namespace ranklane {
namespace {

using namespace logs;

constexpr std::size_t kLargestJsonLog = std::size_t{64} << 20;
constexpr std::size_t kJudgedBytes = 4096;

bool isText(std::string_view head) {
    // A crash can leave zeros at the end, and a truncation in place at the start.
    head = head.substr(0, head.find_last_not_of('\0') + 1);
    head = head.substr(std::min(head.find_first_not_of('\0'), head.size()));
    // Or after the first lines of a launch that truncated the file while another wrote to it.
    const std::size_t hole = head.substr(0, kJudgedBytes).find('\0');
    if (hole != std::string_view::npos && head[hole - 1] == '\n')
        head.remove_prefix(head.find_first_not_of('\0', hole));
    head = head.substr(0, kJudgedBytes);
    const auto isBinary = [](char c) {
        return static_cast<unsigned char>(c) < 0x20 && !isAmong(c, "\n\r\t\x1b\b\a\x0f");
    };
    return !head.empty() && std::ranges::count_if(head, isBinary) * 50 <= std::ssize(head) &&
           !head.starts_with("\x89PNG");
}

void readText(ReadContext& context, TraceBuilder& builder) {
    const std::string_view head = trimmed(context.bytes.peek(256));
    const bool looksLikeJson = head.starts_with('{') || head.starts_with("[[") || head == "[]";
    // It quotes the lines that it is about.
    if (contains(head, "Ranklane report") && (head.starts_with('#') || head.starts_with('<')))
        throw NotATrace("it is a report that Ranklane wrote");
    Trace& trace = builder.trace();
    LogScan scan(context.logs, trace.path, builder.cache());
    const std::size_t size = std::min(context.chunkBytes, std::size_t{128} << 10);
    // Clearing it would cost a small file as much as reading it.
    const auto window = std::make_unique_for_overwrite<char[]>(size);  // NOLINT(*-c-arrays)
    while (const std::size_t got = context.bytes.read({window.get(), size})) {
        context.cancel.check();
        scan.feed({window.get(), got});
    }
    if (context.keepScan)
        context.keepScan(std::move(scan), builder);
    else
        std::move(scan).finish(builder);
    if (trace.lanes.empty())
        throw NotATrace(looksLikeJson ? "it is JSON, but holds no trace events" : kBlankLog);
    if (!context.diskPath.empty()) trace.modified = timeOfChange(context.diskPath);
    if (!isValidTime(trace.modified.value_or(0))) trace.modified.reset();
}

void readJsonLog(ReadContext& context, TraceBuilder& builder) {
    std::string text = jsonLogAsText(context.bytes.readAll(kLargestJsonLog));
    // The text is not the file's, so all of it counts as line 1.
    std::ranges::replace(text, '\n', '\r');
    LogScan scan(context.logs, builder.trace().path, builder.cache());
    scan.feed(text);
    std::move(scan).finish(builder);
    if (builder.trace().lanes.empty()) throw NotATrace("it shows neither a failure nor a stack");
}

}  // namespace

const Reader kLogReader = {isText, readText};
const Reader kJsonLogReader = {isJsonLog, readJsonLog};

}  // namespace ranklane
