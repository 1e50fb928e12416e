#pragma once

#include <vector>

#include "core/readers/log/lines/prefixes.h"

namespace ranklane::logs {

/// Where one line's labels and times stand. A twin of it (see digit_twins.h) has them at the same
/// places, so only those are read again, and nothing is looked for.
class PrefixRecipe {
public:
    /// Until `finish`, all views that it is given point into `line`.
    explicit PrefixRecipe(std::string_view line) : line_(line) {}

    void addLabel(std::string_view text, std::size_t length, bool followsLevel);
    /// A search that failed counts too, since other digits may make a time of "25:00:00".
    void addSearch(std::string_view text, const std::optional<Timestamp>& stamp);
    void keepLastStamp() { searches_.back().isKept = true; }
    /// Takes what was found in the line. False if the recipe would not do for its twins.
    bool finish(const Record& record, const Source& source);

    /// False, with `source` spoilt, where the twin's digits make something else of its prefixes.
    bool follow(std::string_view twin, Source& source, Prefixed& result) const;

private:
    struct Span {
        std::size_t at = 0;
        std::size_t size = 0;

        bool operator==(const Span&) const = default;
        std::string_view in(std::string_view text) const { return {text.data() + at, size}; }
    };
    struct Label {
        Span span;
        bool followsLevel = false;
    };
    struct Search {
        Span within;
        Span found;
        bool isKept = false;
    };

    Span spanOf(std::string_view part) const;
    static Span spanOf(const std::optional<Timestamp>& stamp) {
        return stamp ? Span{stamp->first, stamp->end - stamp->first} : Span();
    }

    std::string_view line_;
    std::vector<Label> labels_;
    std::vector<Search> searches_;
    Record record_;  ///< But for its views, which these give:
    Span text_, body_, loggerPid_;
};

}  // namespace ranklane::logs
