#include "core/readers/log/lines/prefix_recipe.h"

#include "core/readers/log/lines/labels.h"
#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

/// Whether a label may hold a number so long that its value decides if it is a rank.
bool mayHoldTooHighRank(std::string_view line, std::size_t bodyAt) {
    constexpr std::size_t kDigitsOfHighestRank = 7;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const std::size_t end = at + digitsAt(line, at).size();
        const bool isFraction = at > 0 && line[at - 1] == '.';
        if (end - at >= kDigitsOfHighestRank && !isFraction &&
            (at < bodyAt || standsAt(line, end, ":") || standsAt(line, end, "]:")))
            return true;
        at = end;
    }
    return false;
}

}  // namespace

PrefixRecipe::Span PrefixRecipe::spanOf(std::string_view part) const {
    return {part.data() == nullptr ? 0 : static_cast<std::size_t>(part.data() - line_.data()),
            part.size()};
}

void PrefixRecipe::addLabel(std::string_view text, std::size_t length, bool followsLevel) {
    labels_.push_back({{spanOf(text).at, length}, followsLevel});
}

void PrefixRecipe::addSearch(std::string_view text, const std::optional<Timestamp>& stamp) {
    if (std::ranges::count(text, ':') >= 2) searches_.push_back({spanOf(text), spanOf(stamp)});
}

bool PrefixRecipe::finish(const Record& record, const Source& source) {
    std::tie(text_, body_, loggerPid_) =
        std::tuple(spanOf(record.text), spanOf(record.body), spanOf(record.loggerPid));
    record_ = {.indent = record.indent, .level = record.level, .isFatal = record.isFatal};
    const std::string_view line = std::exchange(line_, {});
    // A few loggers name the rank or the host themselves, outside any label.
    Source ofLabels;
    Prefixed again;
    return !mayHoldTooHighRank(line, body_.at) && follow(line, ofLabels, again) &&
           ofLabels == source;
}

bool PrefixRecipe::follow(std::string_view twin, Source& source, Prefixed& result) const {
    for (const Label& label : labels_) {
        if (takeLabel(twin.substr(label.span.at), source, label.followsLevel) != label.span.size)
            return false;
    }
    for (const Search& search : searches_) {
        const std::optional<Timestamp> stamp = findTimestamp(search.within.in(twin));
        if (spanOf(stamp) != search.found) return false;
        if (!search.isKept) continue;
        if (result.stamp && !result.outerStamp) result.outerStamp = result.stamp;
        result.stamp = stamp;
    }
    result.record = record_;
    result.record.text = text_.in(twin);
    result.record.body = body_.in(twin);
    result.record.loggerPid = loggerPid_.in(twin);
    return true;
}

}  // namespace ranklane::logs
