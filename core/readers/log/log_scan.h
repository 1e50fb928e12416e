#pragma once

#include "core/model/log_page.h"
#include "core/model/trace_builder.h"
#include "core/readers/log/lines/containers.h"
#include "core/readers/log/lines/line_order.h"
#include "core/readers/log/lines/prefixes.h"
#include "core/readers/log/log_options.h"
#include "core/readers/log/record_reader.h"

namespace ranklane::logs {

/// How far a log has come. Unlike a snapshot, it does not cost more as the log grows.
struct Pulse {
    std::uint64_t rises = 0;  ///< Of any counter.
    std::uint64_t news = 0;   ///< Lines that may change the verdict.
    std::optional<std::int64_t> lastStep;
    std::optional<std::int64_t> plannedSteps;
};

/// Reads a log whose bytes come in pieces. Any split of the bytes gives the same result.
class LogScan {
public:
    /// Its pages go to `cache`, which must be that of the builders that it fills.
    LogScan(const LogOptions& options, std::string_view path, BlockCache& cache);

    /// Throws ReadError.
    void feed(std::string_view bytes);
    /// Takes a line that is already out of its container, and in order.
    void takeLine(std::string_view text, bool endsLine);
    std::uint32_t lineNumber() const { return number_; }

    /// Fills a new trace with what has been fed so far. The scan can go on.
    void snapshot(TraceBuilder& builder) const { LogScan(*this).finish(builder); }
    void finish(TraceBuilder& builder) &&;
    /// Like `snapshot`, but without a last line that `endsInNumber`.
    void snapshotOfWholeLines(TraceBuilder& builder) const;
    bool endsInNumber() const { return cutter_.endsInNumber(); }
    Pulse pulse() const;
    /// Hands its text to the cache, so that a scan which waits for more holds little.
    void rest();
    /// Before the first bytes. Otherwise the first lines are held until their order shows.
    void expectOldestFirst() { order_.expectOldestFirst(); }

private:
    void takePiece(std::string_view text, bool endsLine);
    /// Whether it is one more line, with nothing in it, of a process that prints them in bursts.
    bool isMoreChatter(std::string_view text) const;
    std::pair<LogLevel, SourceId> readLine(std::string_view text);
    Record recordOf(const Prefixed& line, const Source& source, std::optional<Nanos> time);
    void keep(const PageLine& line);
    void endPage();

    LogOptions options_;
    LineCutter cutter_;
    Containers containers_;
    LineOrder order_;
    RecordReader reader_;
    std::string masked_;
    std::string chatterHead_;
    SourceId chatterer_ = 0;
    ArgsStore texts_;
    std::vector<LogPage> pages_;
    std::string page_;
    std::size_t pageBytes_ = 0;  ///< About its size, had its text been kept.
    std::uint32_t firstOfPage_ = 1;
    std::uint32_t number_ = 1;
    std::uint32_t place_ = 0;
};

}  // namespace ranklane::logs
