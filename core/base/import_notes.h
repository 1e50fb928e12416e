#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ranklane {

/// A repair, a guess or something left out, and how often it happened.
struct ImportNote {
    std::string kind;  ///< A stable name for scripts, such as "cut-off".
    std::string message;
    std::string firstAt;  ///< Such as "byte 1024". Empty where the note is about the whole file.
    std::int64_t count = 0;
};

class ImportNotes {
public:
    /// Notes of one kind are counted together, and the first one's words are kept.
    void add(std::string_view kind, std::string_view message, std::string_view at = {},
             std::int64_t count = 1) {
        if (count == 0) return;
        for (ImportNote& note : notes_) {
            if (note.kind == kind) {
                note.count += count;
                return;
            }
        }
        notes_.push_back({std::string(kind), std::string(message), std::string(at), count});
    }
    void add(const ImportNotes& others) {
        for (const ImportNote& note : others.notes_)
            add(note.kind, note.message, note.firstAt, note.count);
    }
    std::int64_t countOf(std::string_view kind) const {
        for (const ImportNote& note : notes_) {
            if (note.kind == kind) return note.count;
        }
        return 0;
    }
    const std::vector<ImportNote>& all() const { return notes_; }

private:
    std::vector<ImportNote> notes_;
};

}  // namespace ranklane
