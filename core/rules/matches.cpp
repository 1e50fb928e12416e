#include "core/rules/matches.h"

#include <re2/re2.h>
#include <re2/set.h>

#include "core/base/errors.h"
#include "core/text/digit_twins.h"
#include "core/text/units.h"

namespace ranklane::rules {
namespace {

/// Finds the rules that a line or one of its twins may match.
class RuleSieve {
public:
    explicit RuleSieve(const RuleBook& book)
        : digest_(book.digest()), set_(options(), RE2::UNANCHORED) {
        for (const Rule& rule : book.rules()) {
            // The empty pattern keeps the indexes in step, and leaves all to the rule's own.
            if (set_.Add(rule.widened.value_or(rule.pattern->pattern()), nullptr) < 0)
                set_.Add("", nullptr);
        }
        if (!set_.Compile()) throw ReadError("the rules' patterns are too large to match together");
    }

    /// Every match takes its set's lock, over which threads would fight. So each has its own.
    static RuleSieve& of(const RuleBook& book) {
        thread_local std::unique_ptr<RuleSieve> sieve;
        if (!sieve || sieve->digest_ != book.digest()) sieve = std::make_unique<RuleSieve>(book);
        return *sieve;
    }

    /// Their indexes, in order. Valid until the next call.
    const std::vector<int>& sift(std::string_view line) {
        std::optional<std::vector<int>>& known = memo_.about(line);
        if (!known) {
            set_.Match({line.data(), line.size()}, &known.emplace());
            std::ranges::sort(*known);
        }
        return *known;
    }

private:
    static RE2::Options options() {
        RE2::Options options(RE2::Latin1);
        options.set_max_mem(std::int64_t{48} << 20);
        options.set_log_errors(false);
        return options;
    }

    std::string digest_;
    RE2::Set set_;
    TwinMemo<std::optional<std::vector<int>>> memo_;
};

/// Where a pattern's groups lie in a line, each as a start and a size. Empty if it does not match.
using GroupPlaces = std::vector<std::pair<std::size_t, std::size_t>>;

GroupPlaces findGroups(const Rule& rule, std::string_view line) {
    const RE2& pattern = *rule.pattern;
    std::vector<re2::StringPiece> found(
        rule.groups.empty() ? 1 : static_cast<std::size_t>(pattern.NumberOfCapturingGroups()) + 1);
    if (!pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, found.data(),
                       static_cast<int>(found.size())))
        return {};
    GroupPlaces places;
    places.reserve(found.size());
    for (const re2::StringPiece group : found)
        places.emplace_back(group.data() == nullptr ? 0 : group.data() - line.data(), group.size());
    return places;
}

/// A pattern that takes all digits alike has its groups at the same places in all twins.
GroupPlaces groupsIn(const Rule& rule, std::string_view line) {
    constexpr std::size_t kMostRemembered = 16;
    if (rule.widened) return findGroups(rule, line);
    using Found = std::pair<std::shared_ptr<const RE2>, GroupPlaces>;
    thread_local TwinMemo<std::vector<Found>> memo;
    std::vector<Found>& known = memo.about(line);
    const auto own = std::ranges::find(known, rule.pattern, &Found::first);
    if (own != known.end()) return own->second;
    if (known.size() == kMostRemembered) known.clear();
    return known.emplace_back(rule.pattern, findGroups(rule, line)).second;
}

}  // namespace

Match::Match(const Rule& rule, std::string_view line)
    : rule_(&rule), line_(line), groups_(groupsIn(rule, line)), holds_(!groups_.empty()) {
    if (!rule.ifGreater.empty())
        holds_ = holds_ && parseNumber<double>((*this)[rule.ifGreater[0]]) >
                               parseNumber<double>((*this)[rule.ifGreater[1]]).value_or(0);
}

std::string_view Match::operator[](std::string_view name) const {
    const auto found = rule_->groups.find(name);
    if (found == rule_->groups.end() || groups_.empty()) return "";
    const auto [start, size] = groups_[static_cast<std::size_t>(found->second)];
    return line_.substr(start, size);
}

std::optional<int> Match::rank(std::string_view name) const {
    return parseRank((*this)[name]);
}

void Matches::scan(const RuleBook& book, std::string_view line) {
    rules_ = book.rules();
    line_ = line;
    found_.clear();
    roles_ = 0;
    for (const int index : RuleSieve::of(book).sift(line)) {
        const Rule& rule = rules_[static_cast<std::size_t>(index)];
        if (rule.widened && !RE2::PartialMatch({line.data(), line.size()}, *rule.pattern)) continue;
        found_.push_back(index);
        roles_ |= std::uint64_t{1} << static_cast<unsigned>(rule.role);
    }
}

std::optional<Match> Matches::firstThatHolds(Role role) const {
    for (const int index : found_) {
        const Rule& rule = rules_[static_cast<std::size_t>(index)];
        if (rule.role != role) continue;
        if (Match match(rule, line_); match.holds()) return match;
    }
    return std::nullopt;
}

std::vector<Match> Matches::all(Role role) const {
    std::vector<Match> matches;
    for (std::size_t i = 0; has(role) && i < found_.size(); ++i) {
        const Rule& rule = rules_[static_cast<std::size_t>(found_[i])];
        if (rule.role == role) matches.emplace_back(rule, line_);
    }
    return matches;
}

}  // namespace ranklane::rules
