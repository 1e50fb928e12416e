#include "core/readers/chrome/chunk_parser.h"

#include <fmt/format.h>

#include "core/readers/json/repair.h"
#include "core/text/strings.h"

namespace ranklane::chrome {
namespace {

constexpr std::size_t kNarrowedBytes = std::size_t{8} << 10;

/// The text's size if there is none.
std::size_t nextEventStart(std::string_view text, std::size_t from) {
    for (std::size_t at = text.find('{', from); at < text.size(); at = text.find('{', at + 1)) {
        if (looksLikeEventStart(text, at)) return at;
    }
    return text.size();
}

void clear(Chunk& chunk) {
    chunk.events.clear();
    chunk.labels.clear();
    chunk.tracks.clear();
    chunk.args.truncate(0);
    chunk.memory.clear();
    chunk.notes = {};
    chunk.consumed = 0;
    chunk.arrayClosed = false;
}

}  // namespace

void PaddedText::resize(std::size_t size) {
    const std::size_t needed = EventParser::kRoomBefore + size + EventParser::kRoomAfter;
    if (bytes_.size() < needed) bytes_.resize(needed);
    size_ = size;
}

void PaddedText::append(std::string_view text) {
    const std::size_t held = size_;
    resize(held + text.size());
    text.copy(span().data() + held, text.size());
}

bool looksLikeEventStart(std::string_view text, std::size_t at) {
    const std::string_view before = trimmedRight(text.substr(0, at));
    if (text[at] != '{' || !before.ends_with(',')) return false;
    const bool startsLine = contains(text.substr(before.size(), at - before.size()), "\n");
    if (!startsLine && !trimmedRight(before.substr(0, before.size() - 1)).ends_with('}'))
        return false;
    const std::string_view rest = text.substr(skipSpace(text, at + 1), 12);
    const std::string_view key = rest.substr(0, rest.find('"', 1) + 1);
    return isOneOf(key, {"\"ph\"", "\"name\"", "\"cat\"", "\"ts\"", "\"pid\"", "\"tid\"", "\"dur\"",
                         "\"args\"", "\"id\"", "\"bp\"", "\"s\""});
}

void ChunkParser::parse(PaddedText& text, std::uint64_t offset, bool moreFollows, Chunk& chunk) {
    clear(chunk);
    if (fast_.parse(text.span(), chunk)) chunk.consumed = text.size();
    while (chunk.consumed < text.size()) {
        const std::size_t until = nextEventStart(text.view(), chunk.consumed + kNarrowedBytes);
        if (fast_.parse(text.span().subspan(chunk.consumed, until - chunk.consumed), chunk)) {
            chunk.consumed = until;
        } else if (!repair(text.view(), until, offset, moreFollows, chunk)) {
            break;
        }
    }
    chunk.packedArgs = chunk.args.pack();
}

bool ChunkParser::repair(std::string_view text, std::size_t until, std::uint64_t offset,
                         bool moreFollows, Chunk& chunk) {
    // A crash can leave zeros where the rest of the file should be.
    text = text.substr(0, text.find_last_not_of('\0') + 1);
    std::size_t& at = chunk.consumed;
    const auto place = [&] { return fmt::format("byte {}", offset + at); };
    while (true) {
        while (at < text.size() && (isSpace(text[at]) || text[at] == ',')) ++at;
        if (at >= until) return true;
        if (at >= text.size()) return false;
        if (text[at] == ']') {
            if (trimmedRight(text.substr(0, at)).ends_with(',')) {
                chunk.notes.add("trailing-comma",
                                "A comma had nothing after it, and was passed over.", place());
            }
            chunk.arrayClosed = true;
            ++at;
            return false;
        }
        repaired_.clear();
        const json::Repaired event = json::repairValue(text, at, moreFollows, repaired_);
        if (event.outcome == json::Outcome::Incomplete) return false;
        const bool complete = event.outcome == json::Outcome::Complete;
        padded_.assign(repaired_);
        if (complete && fast_.parse(padded_.span(), chunk)) {
            if (event.repairs != 0) json::noteRepairs(chunk.notes, event.repairs, place());
            at = event.end;
            continue;
        }
        const std::size_t next =
            complete && text[at] != '"' ? event.end : nextEventStart(text, at + 1);
        if (next == text.size() && !complete) return false;
        chunk.notes.add("unreadable-event",
                        "Text among the events could not be read as one, and was left out.",
                        place());
        at = next;
    }
}

}  // namespace ranklane::chrome
