#include "core/readers/log/steps/progress_bars.h"

#include <re2/re2.h>

#include <array>

#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

std::optional<Nanos> paceOf(const std::string& rate, std::string_view unit) {
    const bool isTime = unit.starts_with("s/");
    const auto value = parseScaled(rate, 9);
    if (!isOneOf(isTime ? unit.substr(2) : unit.substr(0, unit.find('/')),
                 {"it", "step", "steps", "batch", "iter"}) ||
        value <= 0 || value > kDay)
        return std::nullopt;
    return isTime ? *value : kSecond * kSecond / *value;
}

}  // namespace

std::optional<Bar> findBar(std::string_view text) {
    static const RE2 kCounts(
        R"( *(\d{1,9})/(\d{1,9}|\?) \[(?:(\d{1,5}):)?(\d\d):(\d\d)<[^,\]]*, *([\d.]+|\?) ?([\w/]+)[^\]]*\])",
        RE2::Latin1);
    // Lightning draws no percentage where it knows no total.
    std::size_t open = text.find("%|");
    if (open == std::string_view::npos && contains(text, "/? [")) open = text.find(": |");
    if (open == std::string_view::npos) return std::nullopt;
    const std::size_t close = text.find('|', text.find('|', open) + 1);
    if (close == std::string_view::npos) return std::nullopt;

    Bar bar{.title = text.substr(0, open)};
    re2::StringPiece rest(text.data() + close + 1, text.size() - close - 1);
    std::array<std::string, 3> clock;
    std::string rate;
    std::string unit;
    if (!RE2::Consume(&rest, kCounts, &bar.count, &bar.total, clock.data(), &clock[1], &clock[2],
                      &rate, &unit))
        return std::nullopt;
    bar.end = text.size() - rest.size();
    for (const std::string& part : clock)
        bar.elapsed = bar.elapsed * 60 + parseNumber<int>(part).value_or(0) * kSecond;
    bar.pace = paceOf(rate, unit);
    return bar;
}

std::optional<StepLine> ProgressBars::stepOf(const Bar& bar, std::string_view text,
                                             std::uint32_t speaker, StepTables& tables) {
    const std::string title = lowercase(bar.title);
    if (containsAny(title,
                    {"load", "fetch", "resolv", "token", "map", "generat", "eval", "valid", "test",
                     "sanity", "predict", "saving", "writing", "captur", "process", "compil"}))
        return std::nullopt;
    Drawn& last = last_[{speaker, bar.total}];
    // The elapsed time is in whole seconds, and the bars of several ranks differ a little.
    if (bar.count == 0 || bar.elapsed + 2 * kSecond < last.elapsed) last = {};
    if (!bar.pace || bar.count <= last.count) return std::nullopt;
    const std::int64_t gap = bar.count - last.count;
    const Nanos since = std::max<Nanos>(0, bar.elapsed - last.elapsed);
    last = {bar.count, bar.elapsed};
    StepLine line{
        .rawStep = bar.count,
        .rawDuration = std::clamp(*bar.pace, (since - kSecond) / gap, (since + kSecond) / gap),
        .form = tables.idOf({.words = "bar of " + bar.total, .source = StepForm::Source::Bar}),
        .textHash = static_cast<std::uint32_t>(std::hash<std::string_view>()(text))};
    readMetrics(text, line, tables);
    return line;
}

void ProgressBars::addMetrics(std::string_view text, StepLine& last, StepTables& tables) {
    if (tables.forms[last.form].source == StepForm::Source::Bar && last.metricCount == 0 &&
        !contains(text, "eval_"))
        readMetrics(text, last, tables);
}

}  // namespace ranklane::logs
