#pragma once

#include "core/rules/rule_book.h"
#include "core/text/strings.h"

namespace ranklane::rules {

/// One rule in one line. It points into the line.
class Match {
public:
    Match(const Rule& rule, std::string_view line);

    bool holds() const { return holds_; }
    const Rule& rule() const { return *rule_; }
    /// Where in the line it starts.
    std::size_t start() const { return groups_.empty() ? 0 : groups_.front().first; }
    /// A named group. Empty if the rule has none such, or it took no part.
    std::string_view operator[](std::string_view name) const;
    std::optional<std::int64_t> number(std::string_view name) const {
        return parseNumber<std::int64_t>((*this)[name]);
    }
    std::optional<int> rank(std::string_view name) const;

private:
    const Rule* rule_;
    std::string_view line_;
    std::vector<std::pair<std::size_t, std::size_t>> groups_;  ///< Each one's start and size.
    bool holds_;
};

/// Finds all the rules that match a line in one pass, in time linear in its length.
class Matches {
public:
    /// Both must outlast the calls of `first`. Throws ReadError for a book that is too large.
    void scan(const RuleBook& book, std::string_view line);

    bool has(Role role) const { return (roles_ >> static_cast<unsigned>(role) & 1U) != 0; }
    bool hasOnlyStepHint() const {
        return (roles_ & ~(std::uint64_t{1} << static_cast<unsigned>(Role::MayBeStep))) == 0;
    }
    /// Of the first rule of that role. Finding its groups costs far more than the scan.
    std::optional<Match> first(Role role) const {
        return has(role) ? firstThatHolds(role) : std::nullopt;
    }
    std::vector<Match> all(Role role) const;

private:
    std::optional<Match> firstThatHolds(Role role) const;

    std::span<const Rule> rules_;
    std::string_view line_;
    std::vector<int> found_;
    std::uint64_t roles_ = 0;
};

}  // namespace ranklane::rules
