#include "core/readers/log/log_scan.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/readers/file_name_rank.h"
#include "core/readers/log/settle/log_importer.h"
#include "core/text/secrets.h"

namespace ranklane::logs {
namespace {

constexpr std::size_t kPageBytes = std::size_t{64} << 10;
constexpr std::size_t kBytesAroundLine = 4;
/// A longer line is read in pieces of this size.
constexpr std::size_t kLongestPiece = std::size_t{8} << 10;
constexpr int kMostGlued = 8;

/// Nine in ten lines of a large log may start so.
constexpr std::string_view kChatter = "NCCL INFO ";

/// Whether it is such a line, and none of the few that a built-in rule is about.
bool isIdleChatter(std::string_view body) {
    return standsAt(body, 0, kChatter) && !containsAny(body.substr(0, 64), {"comm 0x", "Using"});
}

}  // namespace

LogScan::LogScan(const LogOptions& options, std::string_view path, BlockCache& cache)
    : options_(options), reader_(options.rules, rankInPath(path).has_value()), texts_(cache) {}

void LogScan::feed(std::string_view bytes) {
    const OnLine take = std::bind_front(&LogScan::takeLine, this);
    const OnLine order = [&](std::string_view text, bool endsLine) {
        order_.take(text, endsLine, take);
    };
    cutter_.feed(bytes, [&](std::string_view text, bool endsLine) {
        containers_.take(text, endsLine, order);
    });
}

void LogScan::takeLine(std::string_view text, bool endsLine) {
    if (text.empty() && !endsLine) return;
    if (text.size() <= kLongestPiece && isMoreChatter(text)) {
        return keep({LogLevel::Info, chatterer_, text, endsLine});
    }
    if (maskSecrets(text, masked_)) {
        text = masked_;
        reader_.content().notes.add("secrets-masked",
                                    "What looks like a token, a key or a password is shown as ***.",
                                    fmt::format("line {}", number_));
    }
    for (; text.size() > kLongestPiece; text.remove_prefix(kLongestPiece))
        takePiece(text.substr(0, kLongestPiece), false);
    takePiece(text, endsLine);
}

void LogScan::takePiece(std::string_view text, bool endsLine) {
    const auto [level, source] = readLine(text);
    keep({level, source, text, endsLine});
}

void LogScan::keep(const PageLine& line) {
    if (options_.keepsText) appendToPage(page_, line);
    pageBytes_ += line.text.size() + kBytesAroundLine;
    if (++place_ == UINT32_MAX - 1) throw ReadError("it has over 4 billion lines");
    number_ += line.endsLine ? 1 : 0;
    if (pageBytes_ >= kPageBytes) endPage();
}

bool LogScan::isMoreChatter(std::string_view text) const {
    if (chatterHead_.empty() || !text.starts_with(chatterHead_)) return false;
    const std::string_view body = text.substr(chatterHead_.size() - kChatter.size());
    // These list connections, and so hold no secrets.
    const std::string_view topic = body.substr(kChatter.size());
    return (standsAt(topic, 0, "Channel ") || standsAt(topic, 0, "Trees ") ||
            standsAt(topic, 0, "Ring ")) &&
           findGluedMessage(body) == std::string_view::npos;
}

Record LogScan::recordOf(const Prefixed& line, const Source& source, std::optional<Nanos> time) {
    LogContent& content = reader_.content();
    Record record = line.record;
    if (line.outerStamp) content.clock.resolve(*line.outerStamp);
    record.time = line.stamp ? content.clock.resolve(*line.stamp) : time;
    record.source = content.idOf(source);
    record.number = number_;
    record.place = place_;
    return record;
}

std::pair<LogLevel, SourceId> LogScan::readLine(std::string_view text) {
    Source source;
    Record record = recordOf(takePrefixes(text, source), source, {});
    const bool skipsChatter = !options_.rules.hasOwnRules();
    if (skipsChatter && standsAt(record.body, 0, kChatter)) {
        chatterHead_ = text.substr(
            0, static_cast<std::size_t>(record.body.data() - text.data()) + kChatter.size());
        chatterer_ = record.source;
    }
    const std::size_t sections = reader_.content().sections.size();
    LogLevel level = LogLevel::Info;
    // A progress bar ends with no line feed, so the next message is glued to it.
    for (int glued = 0; glued < kMostGlued; ++glued) {
        const std::string_view whole = record.body;
        record.body = whole.substr(0, findGluedMessage(whole));
        const auto bar = findBar(record.body);
        if (bar) record.body = record.body.substr(0, bar->end);
        const std::string_view next = whole.substr(record.body.size());
        record.body = trimmedRight(record.body);
        if (!next.empty())
            record.text =
                record.text.substr(0, static_cast<std::size_t>(next.data() - record.text.data()));
        if (bar)
            reader_.takeBar(record, *bar);
        else if (!skipsChatter || !isIdleChatter(record.body))
            level = std::max(level, reader_.takeMessage(record));
        if (next.empty()) break;
        Source own;
        takePrefixes(next, own);
        source = own.task || !own.host.empty() ? Source{.pod = source.pod}
                                               : Source{.localRank = source.localRank,
                                                        .task = source.task,
                                                        .host = source.host,
                                                        .role = source.role,
                                                        .pod = source.pod};
        record = recordOf(takeFurtherPrefixes(next, source), source, record.time);
    }
    if (reader_.content().sections.size() != sections) chatterHead_.clear();
    return {level, record.source};
}

void LogScan::endPage() {
    if (std::exchange(pageBytes_, 0) > 0) pages_.push_back({texts_.add(page_), firstOfPage_});
    page_.clear();
    reader_.content().tables.pageEnds.push_back(place_);
    firstOfPage_ = number_;
}

void LogScan::rest() {
    // Pages of a few lines each would be many, and pack badly.
    if (pageBytes_ >= kPageBytes / 16) endPage();
    page_.shrink_to_fit();
    texts_.flush();
}

Pulse LogScan::pulse() const {
    const LogContent& content = reader_.content();
    Pulse pulse{.lastStep = content.section().progress.lastStep(),
                .plannedSteps = content.section().progress.plannedSteps()};
    const auto isNews = [](const PendingEvent& each) {
        return each.event.kind != EventKind::Joined && each.event.kind != EventKind::Other;
    };
    for (const Section& section : content.sections) {
        pulse.rises += section.tally.rises;
        pulse.news += 1 + static_cast<std::uint64_t>(std::ranges::count_if(section.events, isNews));
    }
    pulse.news += pulse.plannedSteps && pulse.lastStep >= pulse.plannedSteps ? 1 : 0;
    return pulse;
}

void LogScan::snapshotOfWholeLines(TraceBuilder& builder) const {
    LogScan copy(*this);
    if (endsInNumber()) copy.cutter_.dropOpenLine();
    std::move(copy).finish(builder);
}

void LogScan::finish(TraceBuilder& builder) && {
    const OnLine take = std::bind_front(&LogScan::takeLine, this);
    const OnLine order = [&](std::string_view text, bool endsLine) {
        order_.take(text, endsLine, take);
    };
    cutter_.finish(
        [&](std::string_view text, bool endsLine) { containers_.take(text, endsLine, order); });
    containers_.finish(order);
    order_.finish(take);
    reader_.finish();
    endPage();
    Trace& trace = builder.trace();
    builder.args().adopt(std::move(texts_));
    trace.pages = std::move(pages_);
    trace.rulesDigest = options_.digest();
    if (order_.isNewestFirst()) {
        trace.files = {{.lineCount = number_ - 1, .isNewestFirst = true}};
        builder.notes().add("newest-first",
                            "The file has its newest line first, and is read from its end.");
    }
    importLog(reader_.content(), options_, builder);
}

}  // namespace ranklane::logs
