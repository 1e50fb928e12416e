#pragma once

#include "core/readers/log/wordings.h"
#include "core/text/strings.h"

namespace ranklane::logs {

/// One wording in one line. It points into the line.
class Match {
public:
    Match(std::size_t wording, std::string_view line);

    const Wording& wording() const { return allWordings()[wording_]; }
    /// Where in the line it starts.
    std::size_t start() const { return start_; }
    /// A named group. Empty if the wording has none such, or it took no part.
    std::string_view operator[](std::string_view name) const;
    std::optional<std::int64_t> number(std::string_view name) const {
        return parseNumber<std::int64_t>((*this)[name]);
    }
    std::optional<int> rank(std::string_view name) const;

private:
    std::size_t wording_;
    std::size_t start_ = 0;
    std::vector<std::string_view> groups_;
};

/// Finds all the wordings in a line in one pass, in time linear in its length.
class Recognition {
public:
    void scan(std::string_view line);
    bool has(Role role) const { return (roles_ >> static_cast<unsigned>(role) & 1U) != 0; }
    /// Of the first wording of that role. Finding its groups costs far more than the scan.
    std::optional<Match> first(Role role) const;

private:
    std::string_view line_;
    std::vector<int> found_;
    std::uint32_t roles_ = 0;
};

}  // namespace ranklane::logs
