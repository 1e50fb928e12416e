#include "core/readers/log/recognition.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <deque>
#include <stdexcept>

#include "core/text/units.h"

namespace ranklane::logs {
namespace {

RE2::Options onBytes() {
    RE2::Options options(RE2::Latin1);
    options.set_max_mem(std::int64_t{32} << 20);
    return options;
}

const std::deque<RE2>& patterns() {
    static const std::deque<RE2> kPatterns = [] {
        std::deque<RE2> all;
        for (const Wording& wording : allWordings()) {
            const std::string pattern(wording.pattern);
            if (!all.emplace_back(pattern, RE2::Latin1).ok())
                throw std::logic_error("a wording is no regular expression: " + pattern);
        }
        return all;
    }();
    return kPatterns;
}

struct PatternSet {
    RE2::Set all{onBytes(), RE2::UNANCHORED};

    PatternSet() {
        for (const Wording& wording : allWordings()) all.Add(std::string(wording.pattern), nullptr);
        if (!all.Compile()) throw std::bad_alloc();
    }
};

}  // namespace

Match::Match(std::size_t wording, std::string_view line) : wording_(wording) {
    const RE2& pattern = patterns()[wording];
    std::vector<re2::StringPiece> found(
        static_cast<std::size_t>(pattern.NumberOfCapturingGroups()) + 1);
    if (pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, found.data(),
                      static_cast<int>(found.size())))
        start_ = static_cast<std::size_t>(found[0].data() - line.data());
    for (const re2::StringPiece group : found) groups_.emplace_back(group.data(), group.size());
}

std::string_view Match::operator[](std::string_view name) const {
    for (const auto& [each, index] : patterns()[wording_].NamedCapturingGroups()) {
        if (each == name) return groups_[static_cast<std::size_t>(index)];
    }
    return {};
}

std::optional<int> Match::rank(std::string_view name) const {
    return parseRank((*this)[name]);
}

void Recognition::scan(std::string_view line) {
    // Every match takes its set's lock, over which threads would fight.
    thread_local const PatternSet set;
    line_ = line;
    found_.clear();
    if (!isIdleChatter(line)) set.all.Match({line.data(), line.size()}, &found_);
    std::ranges::sort(found_);
    roles_ = 0;
    for (const int index : found_)
        roles_ |= 1U << static_cast<unsigned>(allWordings()[static_cast<std::size_t>(index)].role);
}

std::optional<Match> Recognition::first(Role role) const {
    for (std::size_t i = 0; has(role) && i < found_.size(); ++i) {
        const auto index = static_cast<std::size_t>(found_[i]);
        if (allWordings()[index].role == role) return Match(index, line_);
    }
    return std::nullopt;
}

}  // namespace ranklane::logs
