#pragma once

#include "core/readers/chrome/event_parser.h"

namespace ranklane::chrome {

/// Text with the room around it that EventParser needs.
class PaddedText {
public:
    std::span<char> span() { return {bytes_.data() + EventParser::kRoomBefore, size_}; }
    std::string_view view() const { return {bytes_.data() + EventParser::kRoomBefore, size_}; }
    std::size_t size() const { return size_; }
    void resize(std::size_t size);
    void append(std::string_view text);
    void assign(std::string_view text) {
        size_ = 0;
        append(text);
    }

private:
    std::string bytes_ = std::string(EventParser::kRoomBefore + EventParser::kRoomAfter, ' ');
    std::size_t size_ = 0;
};

/// Whether an event seems to start at `text[at]`. Only a guess: args and strings can look alike.
bool looksLikeEventStart(std::string_view text, std::size_t at);

/// Parses text that starts between two events, whatever state it is in. Damage sends only the few
/// kilobytes around it through the repair path.
class ChunkParser {
public:
    /// `offset` is the text's place in the file, for notes. Throws ReadError past a limit.
    void parse(PaddedText& text, std::uint64_t offset, bool moreFollows, Chunk& chunk);

private:
    /// Repairs event by event from `chunk.consumed` to `until`. False if the text gave out first.
    bool repair(std::string_view text, std::size_t until, std::uint64_t offset, bool moreFollows,
                Chunk& chunk);

    EventParser fast_;
    std::string repaired_;
    PaddedText padded_;
};

}  // namespace ranklane::chrome
