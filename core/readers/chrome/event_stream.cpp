#include "core/readers/chrome/event_stream.h"

#include <fmt/format.h>

#include <condition_variable>
#include <map>
#include <mutex>

#include "core/readers/chrome/chunk_parser.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::chrome {
namespace {

/// A stretch of text, and its events. Its buffers are used again.
struct Piece {
    PaddedText text;
    std::uint64_t number = 0;
    std::uint64_t offset = 0;
    bool last = false;
    Chunk chunk;
    /// Counts only if the piece turns out to start between two events.
    std::exception_ptr failure;
};

/// It stays with the thread from file to file.
std::unique_ptr<Piece>& ownPiece() {
    thread_local std::unique_ptr<Piece> piece;
    return piece;
}

class EventStream {
public:
    EventStream(ReadContext& context, Trace& trace, const std::function<void(Chunk&)>& onChunk)
        : context_(context), notes_(trace.notes), cutOff_(trace.cutOff), onChunk_(onChunk) {}

    Envelope run() {
        readHeader();
        repeatOnSpareCores(context_.cores, [this] { return step(); });
        // Memory peaks as a large file's events are sorted, which comes next.
        constexpr std::uint64_t kPiecesOfLargeFile = 64;
        if (piecesCut_ > kPiecesOfLargeFile) ownPiece().reset();
        noteEnding();
        return std::move(envelope_);
    }

private:
    void skip(std::size_t count) {
        std::string skipped(count, '\0');
        offset_ += context_.bytes.read(skipped);
    }

    void readHeader() {
        const std::string_view head = context_.bytes.peek(kHeadBytes);
        const auto start = findJsonStart(head);
        if (!start) throw NotATrace("it holds no trace events");
        if (!trimmed(head.substr(0, start->offset)).empty()) {
            notes_.add("text-before-json", "Text before the JSON was passed over.",
                       fmt::format("bytes 0 to {}", start->offset));
        }
        container_ = start->container;
        skip(start->offset + (container_ == JsonStart::Container::Array ? 1 : 0));
        if (container_ != JsonStart::Container::Object) return envelope_.close();
        while (!envelope_.inEvents()) {
            context_.cancel.check();
            std::string window(context_.bytes.peek(kHeadBytes));
            if (window.empty() || envelope_.closed())
                throw NotATrace("it is JSON, but has no \"traceEvents\" list");
            skip(envelope_.feed(window));
        }
        envelope_.leaveEvents();
    }

    bool cutNext(Piece& piece) {
        const std::scoped_lock lock(reading_);
        if (exhausted_) return false;
        exhausted_ = true;  // Stays so if reading throws.
        context_.cancel.check();
        piece.text.assign(carried_);
        piece.text.resize(carried_.size() + context_.chunkBytes);
        const std::size_t got = context_.bytes.read(piece.text.span().subspan(carried_.size()));
        piece.text.resize(carried_.size() + got);
        exhausted_ = piece.last = got < context_.chunkBytes;

        const std::string_view text = piece.text.view();
        std::size_t cut = piece.last ? 0 : text.size() - 1;
        while (cut > 0 && (text[cut] != '{' || !looksLikeEventStart(text, cut))) --cut;
        if (cut == 0) cut = text.size();
        carried_ = text.substr(cut);
        piece.text.resize(cut);
        piece.number = piecesCut_++;
        piece.offset = std::exchange(offset_, offset_ + cut);
        return true;
    }

    bool step() {
        std::unique_ptr<Piece>& piece = ownPiece();
        if (!piece) piece = std::make_unique<Piece>();
        if (!cutNext(*piece)) return false;
        piece->failure = nullptr;
        try {
            if (!arrayClosed_) parse(*piece);
        } catch (...) {
            piece->failure = std::current_exception();
        }
        const bool wasLast = piece->last;
        piece = handOver(std::move(piece));
        return !wasLast && !failed_;
    }

    static void parse(Piece& piece) {
        // It stays with the thread from file to file, with the events that it has learnt.
        thread_local ChunkParser parser;
        parser.parse(piece.text, piece.offset, !piece.last, piece.chunk);
    }

    /// Whoever finds the next piece ready merges it, so no thread waits for its turn. Returns a
    /// piece that is free, if there is one.
    std::unique_ptr<Piece> handOver(std::unique_ptr<Piece> own) {
        std::unique_lock lock(queue_);
        const std::uint64_t number = own->number;
        parsed_.emplace(number, std::move(own));
        while (!isMerging_ && !failed_ && parsed_.contains(piecesMerged_)) {
            std::unique_ptr<Piece> next = std::move(parsed_.extract(piecesMerged_).mapped());
            isMerging_ = true;
            lock.unlock();
            try {
                merge(*next);
            } catch (...) {
                lock.lock();
                failed_ = true;
                merged_.notify_all();
                throw;
            }
            lock.lock();
            isMerging_ = false;
            ++piecesMerged_;
            free_.push_back(std::move(next));
            merged_.notify_all();
        }
        merged_.wait(lock, [&] {
            return failed_ || !free_.empty() || !hasExtraPiece_ || (parsed_.empty() && !isMerging_);
        });
        if (free_.empty()) {
            hasExtraPiece_ = true;
            return nullptr;
        }
        own = std::move(free_.back());
        free_.pop_back();
        return own;
    }

    void merge(Piece& piece) {
        if (arrayClosed_) {
            envelope_.feed(piece.text.view());
            return;
        }
        if (!rest_.empty()) {
            rest_ += piece.text.view();
            // Waiting until it has doubled keeps one huge event from costing quadratic time.
            if (rest_.size() < 2 * restWhenParsed_ && rest_.size() <= kLongestEvent && !piece.last)
                return;
            piece.text.assign(rest_);
            piece.offset = restOffset_;
            parse(piece);
        } else if (piece.failure) {
            std::rethrow_exception(piece.failure);
        }
        notes_.add(piece.chunk.notes);
        onChunk_(piece.chunk);
        keepRest(piece);
    }

    void keepRest(const Piece& piece) {
        rest_ = piece.text.view().substr(piece.chunk.consumed);
        restOffset_ = piece.offset + piece.chunk.consumed;
        arrayClosed_ = piece.chunk.arrayClosed;
        if (arrayClosed_) envelope_.feed(std::exchange(rest_, {}));
        // A crash can leave any number of zeros where the rest of the file should be.
        if (rest_.ends_with('\0') && rest_.size() > kLongestEvent / 2)
            rest_.resize(rest_.find_last_not_of('\0') + 2);
        restWhenParsed_ = rest_.size();
        if (rest_.size() > kLongestEvent) {
            throw ReadError(fmt::format("the event at byte {} is longer than {}", restOffset_,
                                        formatBytes(kLongestEvent)));
        }
    }

    void noteEnding() {
        cutOff_ = !rest_.empty() || !envelope_.closed();
        if (!rest_.empty()) {
            notes_.add(
                "cut-off",
                "The file ends in the middle of an event. Every whole event before it is kept.",
                fmt::format("byte {}", restOffset_));
        } else if (!envelope_.closed()) {
            notes_.add("cut-off", "The file ends before its JSON does. Every whole event is kept.",
                       fmt::format("byte {}", offset_));
        } else if (!arrayClosed_ && container_ == JsonStart::Container::Array) {
            notes_.add(
                "unclosed-array",
                "The list of events is not closed, as when a job is still running or was killed.",
                fmt::format("byte {}", offset_));
        }
        if (envelope_.textAfter() > 0) {
            notes_.add("text-after-json",
                       fmt::format("Text after the JSON ({}) was passed over.",
                                   formatBytes(static_cast<std::int64_t>(envelope_.textAfter()))));
        }
    }

    ReadContext& context_;
    ImportNotes& notes_;
    bool& cutOff_;
    const std::function<void(Chunk&)>& onChunk_;
    JsonStart::Container container_ = JsonStart::Container::Object;
    std::atomic<bool> arrayClosed_ = false;

    std::mutex reading_;  // Guards the next four.
    std::string carried_;
    std::uint64_t offset_ = 0;
    std::uint64_t piecesCut_ = 0;
    bool exhausted_ = false;

    std::atomic<bool> failed_ = false;
    std::mutex queue_;  // Guards the next six.
    std::condition_variable merged_;
    std::map<std::uint64_t, std::unique_ptr<Piece>> parsed_;
    std::vector<std::unique_ptr<Piece>> free_;
    std::uint64_t piecesMerged_ = 0;
    bool hasExtraPiece_ = false;  ///< There is one more than there are threads, at most.
    bool isMerging_ = false;

    // For the thread that merges.
    Envelope envelope_;
    std::string rest_;
    std::uint64_t restOffset_ = 0;
    std::size_t restWhenParsed_ = 0;
};

}  // namespace

Envelope streamEvents(ReadContext& context, Trace& trace,
                      const std::function<void(Chunk&)>& onChunk) {
    return EventStream(context, trace, onChunk).run();
}

}  // namespace ranklane::chrome
