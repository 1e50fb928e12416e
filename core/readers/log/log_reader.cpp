#include "core/readers/log/log_reader.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/readers/log/log_importer.h"
#include "core/readers/log/log_scanner.h"

namespace ranklane {
namespace {

using namespace logs;

constexpr std::size_t kLargestJsonLog = std::size_t{16} << 20;

bool isText(std::string_view head) {
    // A crash can leave zeros anywhere but at the start.
    head = head.substr(0, std::min<std::size_t>(4096, head.find_last_not_of('\0') + 1));
    const auto isBinary = [](char c) {
        return static_cast<unsigned char>(c) < 0x20 && !isSpace(c) &&
               !contains("\x1b\b\a\x0f", {&c, 1});
    };
    return !head.empty() && std::ranges::count_if(head, isBinary) * 50 <= std::ssize(head) &&
           !head.starts_with("\x89PNG");
}

/// Other than line feeds, or perhaps a no-break space. With no branch, this is vectorised.
bool hasControlCodes(std::string_view text) {
    unsigned char found = 0;
    for (const char c : text)
        found |= static_cast<unsigned char>((static_cast<unsigned char>(c) < ' ' && c != '\n') ||
                                            c == '\xA0');
    return found != 0;
}

/// Cuts bytes into lines. A progress bar redraws itself after a carriage return, so that ends one
/// too.
class LineCutter {
public:
    LineCutter(LogScanner& scanner, ImportNotes& notes) : scanner_(scanner), notes_(notes) {}

    void feed(std::string_view bytes) {
        const bool isPlain = !hasControlCodes(bytes);
        std::size_t nextFeed = bytes.find('\n');
        for (std::size_t at = 0; at < bytes.size();) {
            if (nextFeed < at) nextFeed = bytes.find('\n', at);
            std::string_view part = bytes.substr(at, nextFeed - at);
            if (!isPlain) part = part.substr(0, part.find('\r'));
            at += part.size() + 1;
            if (at > bytes.size()) return keep(part);
            const bool isPair = bytes[at - 1] == '\r' && nextFeed == at;
            if (!begun_.empty() || part.size() > LogScanner::kLongestLine) {
                keep(part);
                part = begun_;
            }
            take(part, isPair || bytes[at - 1] == '\n', isPlain && begun_.empty());
            at += isPair ? 1 : 0;
        }
    }
    void finish() { take(begun_, false, false); }

private:
    void keep(std::string_view part) {
        for (const char c : part) {
            if (begun_.size() == LogScanner::kLongestLine) return;
            if (c != '\0') begun_ += c;
        }
    }

    void take(std::string_view line, bool endsLine, bool isPlain) {
        if (line.size() == LogScanner::kLongestLine)
            notes_.add("long-line", "Only the first 8 KiB of a line are read.",
                       fmt::format("line {}", scanner_.lineNumber()));
        isPlain = isPlain || !hasControlCodes(line);
        if (!isPlain) removeTerminalCodes(line, plain_);
        scanner_.take(isPlain ? line : plain_, endsLine);
        begun_.clear();
    }

    LogScanner& scanner_;
    ImportNotes& notes_;
    std::string begun_;
    std::string plain_;
};

void finishLog(LogContent& content, TraceBuilder& builder, const char* whyEmpty) {
    importLog(content, builder);
    Trace& trace = builder.trace();
    if (trace.lanes.empty()) throw NotATrace(whyEmpty);
    const bool onlyStacks =
        trace.steps.empty() && std::ranges::all_of(trace.events, [](const LogEvent& event) {
            return event.kind == EventKind::Thread;
        });
    trace.format = onlyStacks ? "stacks" : "step-log";
}

void readText(ReadContext& context, TraceBuilder& builder) {
    const std::string_view head = trimmed(context.bytes.peek(256));
    const bool looksLikeJson = head.starts_with('{') || head.starts_with("[[") || head == "[]";
    // It quotes the lines that it is about.
    if (contains(head, "Ranklane report") && (head.starts_with('#') || head.starts_with('<')))
        throw NotATrace("it is a report that Ranklane wrote");
    LogScanner scanner(builder);
    LineCutter cutter(scanner, builder.notes());
    std::string window(std::min(context.chunkBytes, std::size_t{128} << 10), '\0');
    if (head.starts_with("\xEF\xBB\xBF"))
        context.bytes.read(std::span(window).first(std::min<std::size_t>(3, window.size())));
    while (const std::size_t got = context.bytes.read(window)) {
        context.cancel.check();
        cutter.feed(std::string_view(window).substr(0, got));
    }
    cutter.finish();
    finishLog(scanner.finish(), builder,
              looksLikeJson ? "it is JSON, but holds no trace events"
                            : "it is text, but holds no trace events, steps, failures or stacks");
}

bool isJsonLog(std::string_view head) {
    head = trimmed(withoutPrefix(head, "\xEF\xBB\xBF")).substr(0, 4096);
    if (head.starts_with('['))
        return contains(head, R"("owns_gil")") && contains(head, R"("thread_id")") &&
               !contains(head, R"("ph")");
    return head.starts_with('{') && trimmed(head.substr(1)).starts_with(R"("message")") &&
           containsAny(head, {R"("extraInfo")", R"("py_callstack")"});
}

/// As py-spy would have printed it.
std::string stacksAsText(const nlohmann::json& threads) {
    std::string text;
    std::optional<std::int64_t> pid;
    for (const nlohmann::json& thread : threads) {
        const auto own = thread.at("pid").get<std::int64_t>();
        if (std::exchange(pid, own) != own) text += fmt::format("Process {}: python\r", own);
        const nlohmann::json name = thread.value("thread_name", nlohmann::json());
        text += fmt::format("Thread {:#x}", thread.at("thread_id").get<std::uint64_t>());
        text += name.is_string() ? fmt::format(": \"{}\"\r", name.get<std::string>()) : "\r";
        for (const nlohmann::json& frame : thread.at("frames")) {
            text += fmt::format("  File \"{}\", line {} in {}\r",
                                frame.at("filename").get<std::string>(), frame.value("line", 0),
                                frame.at("name").get<std::string>());
        }
    }
    return text;
}

void readJsonLog(ReadContext& context, TraceBuilder& builder) {
    std::string text;
    std::optional<std::int64_t> seconds;
    try {
        const auto json = nlohmann::json::parse(
            context.bytes.readAll(kLargestJsonLog), [](int depth, auto, auto&) {
                if (depth > 16)
                    throw ReadError(
                        "its JSON is nested too deeply for a stack dump or an error file");
                return true;
            });
        if (json.is_array()) {
            text = stacksAsText(json);
        } else {
            const nlohmann::json& extra = json.at("message").at("extraInfo");
            text = extra.at("py_callstack").get<std::string>();
            seconds = parseNumber<std::uint32_t>(extra.value("timestamp", ""));
        }
    } catch (const nlohmann::json::exception& error) {
        throw ReadError(
            std::string("it seems to be a stack dump or an error file, but is damaged: ") +
            error.what());
    }
    // The text is not the file's, so all of it counts as line 1.
    std::ranges::replace(text, '\n', '\r');
    LogScanner scanner(builder);
    LineCutter cutter(scanner, builder.notes());
    cutter.feed(text);
    cutter.finish();
    LogContent& content = scanner.finish();
    for (Mention& mention : content.episode().mentions) {
        if (!seconds || !isValidTime(*seconds * kSecond)) break;
        mention.event.stated = content.clock.resolve({0, *seconds * kSecond});
        mention.event.isFatal = mention.isCertain = true;
    }
    finishLog(content, builder, "it holds neither a traceback nor a stack");
}

}  // namespace

const Reader kLogReader = {isText, readText};
const Reader kJsonLogReader = {isJsonLog, readJsonLog};

}  // namespace ranklane
