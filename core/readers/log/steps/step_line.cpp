#include "core/readers/log/steps/step_line.h"

#include <nlohmann/json.hpp>

#include "core/readers/log/steps/fields.h"
#include "core/readers/log/steps/line_plan.h"
#include "core/readers/log/steps/metric_names.h"
#include "core/text/digit_twins.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::logs {
namespace {

void addMetrics(const std::vector<Field>& fields, const LinePlan& plan, StepLine& line,
                StepTables& tables) {
    line.tellsOfTraining = plan.tellsOfTraining ? 1 : 0;
    for (const auto& [index, name] : plan.metrics) {
        if (const auto value = parseNumber<double>(fields[index].number))
            tables.addMetric(line, name, *value);
    }
}

/// MLPerf's `:::MLLOG {JSON}`. Only lines with a step's time are steps.
std::optional<ParsedStep> parseMlperf(std::string_view json, StepTables& tables, LogClock& clock) {
    if (!contains(json, "train_step_tim") ||
        std::ranges::count_if(json, [](char c) { return c == '{' || c == '['; }) > 16)
        return std::nullopt;
    const auto record = nlohmann::json::parse(json, nullptr, false).flatten();
    const auto number = [&](const char* path, double most) -> std::optional<double> {
        const auto found = record.find(path);
        if (found == record.end() || !found->is_number() || *found < 0 || *found > most)
            return std::nullopt;
        return found->get<double>();
    };
    const auto step = number("/metadata/step", 1e15);
    auto seconds = number("/value/train_step_time", 1e6);
    if (!seconds) seconds = number("/value/train_step_timing in s", 1e6);
    const auto milliseconds = number("/time_ms", 3.7e12);
    if (!step || !seconds || !milliseconds) return std::nullopt;
    StepLine line{
        std::llround(*step), std::llround(*seconds * 1e9),
        clock.resolve({.midnight = std::llround(*milliseconds) * kMillisecond, .offset = 0}),
        tables.idOf({.words = "mllog|step time", .hasLoss = true, .isPerStep = true})};
    line.textHash = static_cast<std::uint32_t>(std::hash<std::string_view>()(json));
    for (const auto& [path, value] : record.items()) {
        const std::string_view name = withoutPrefix(path, "/value/");
        if (name != path && value.is_number() && !name.starts_with("train_step_tim"))
            tables.addMetric(line, tables.metricNames.intern(validUtf8(name)), value.get<double>());
    }
    return ParsedStep{line};
}

const LinePlan& planOf(std::string_view text, const std::vector<Field>& fields,
                       StepTables& tables) {
    constexpr std::size_t kMostPlans = 512;
    std::string shape;
    shape.reserve(text.size() + 1);
    std::size_t at = 0;
    for (const Field& field : fields) {
        shape += text.substr(at, field.numberAt - at);
        // Its size and sign decide what a number can be, and its fraction does not.
        bool isInFraction = false;
        for (at = field.numberAt; at < field.numberEnd; ++at) {
            if (!isDigit(text[at])) isInFraction = text[at] == '.';
            if (!isDigit(text[at]) || !isInFraction) shape += isDigit(text[at]) ? '\0' : text[at];
        }
    }
    shape += text.substr(at);
    if (const auto known = tables.plans.find(shape); known != tables.plans.end())
        return known->second;
    if (tables.plans.size() == kMostPlans) tables.plans.clear();
    return tables.plans[std::move(shape)] = makePlan(text, fields, tables);
}

const KnownLine& takeApart(std::string_view text, StepTables& tables) {
    for (KnownLine& known : tables.recent) {
        if (known.text.size() == text.size() && known.adopt(text)) return known;
    }
    KnownLine& known = tables.recent.at(tables.oldestRecent++ % tables.recent.size());
    known.text = text;
    known.fields = findFields(text);
    known.digitsInWords.clear();
    auto field = known.fields.begin();
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (field != known.fields.end() && at == field->numberAt)
            at = (field++)->numberEnd - 1;
        else if (isDigit(text[at]))
            known.digitsInWords.push_back(at);
    }
    known.plan = planOf(text, known.fields, tables);
    return known;
}

}  // namespace

bool KnownLine::adopt(std::string_view other) {
    if (!areTwins(text, other) ||
        std::ranges::any_of(digitsInWords, [&](std::size_t at) { return text[at] != other[at]; }))
        return false;
    for (Field& field : fields) {
        // From the end, since a sign may stand before it.
        char* copy = field.number.data() + field.number.size();
        for (std::size_t at = field.numberEnd, first = field.numberAt; at-- > first;) {
            if (other[at] != ',') --copy;
            if (isDigit(other[at])) *copy = other[at];
        }
    }
    return true;
}

std::uint32_t StepTables::idOf(StepForm form) {
    const auto [entry, isNew] =
        formIds_.try_emplace(std::move(form), static_cast<std::uint32_t>(forms.size()));
    if (isNew) forms.push_back(entry->first);
    return entry->second;
}

void StepTables::addMetric(StepLine& line, std::uint32_t name, double value) {
    if (line.metricCount == UINT8_MAX || metricIds.size() >= UINT32_MAX - UINT8_MAX) return;
    if (line.metricCount++ == 0) line.firstMetric = static_cast<std::uint32_t>(metricIds.size());
    metricIds.push_back(name);
    metricValues.push_back(value);
}

void readMetrics(std::string_view text, StepLine& line, StepTables& tables) {
    if (containsAny(text, {"loss", "Loss", "="})) readFields(text, line, tables);
}

void readFields(std::string_view text, StepLine& line, StepTables& tables) {
    const std::vector<Field> fields = findFields(text);
    LinePlan plan;
    planMetrics(text, fields, plan, tables);
    plan.tellsOfTraining = plan.tellsOfTraining && containsAny(text, {"loss", "Loss"});
    addMetrics(fields, plan, line, tables);
}

std::optional<ParsedStep> parseStepLine(const Record& record, StepTables& tables, LogClock& clock) {
    const std::string_view body = record.body;
    if (std::ranges::none_of(body, isDigit) && !containsAny(body, {"nan", "NaN", "inf"}))
        return std::nullopt;
    // Colons are many, and capitals few.
    if (const std::size_t at =
            contains(body, "MLLOG") ? body.find(":::MLLOG ") : std::string_view::npos;
        at != std::string_view::npos)
        return parseMlperf(body.substr(at + 9), tables, clock);
    std::string_view text = body;
    std::string withoutStamp;
    const std::optional<Timestamp> stamp = findTimestamp(body);
    if (stamp)
        text = withoutStamp.append(body).replace(stamp->first, stamp->end - stamp->first, "|");
    const KnownLine& known = takeApart(text, tables);
    const std::vector<Field>& fields = known.fields;
    const LinePlan& plan = known.plan;
    if (!plan.form) return std::nullopt;

    ParsedStep parsed;
    StepLine& line = parsed.line;
    line.form = *plan.form;
    const auto numberAt = [&](std::optional<std::size_t> index) -> std::optional<std::int64_t> {
        return index ? parseNumber<std::uint32_t>(fields[*index].number) : std::nullopt;
    };
    if (plan.step) line.rawStep = numberAt(plan.step).value_or(0);
    parsed.count = {numberAt(plan.total), numberAt(plan.epoch), numberAt(plan.epochs)};
    const std::string_view suffix = plan.step ? text.substr(fields[*plan.step].numberEnd) : "";
    if (suffix.size() >= 2 && isAmong(suffix[0], "Kk") && isAmong(suffix[1], " ,")) {
        parsed.count.rounding = 1000;
        line.rawStep *= parsed.count.rounding;
    }
    if (plan.timed)
        line.rawDuration = fields[*plan.timed].durationIn(plan.unit).value_or(StepLine::kUnknown);
    if (plan.rank) parsed.rank = parseRank(fields[*plan.rank].number);
    if (record.time || stamp) line.rawTime = record.time ? *record.time : clock.resolve(*stamp);
    line.textHash = static_cast<std::uint32_t>(
        std::hash<std::string_view>()(body.substr(0, body.size() - (body.ends_with(',') ? 1 : 0))) +
        static_cast<std::size_t>(line.rawTime / kMillisecond));
    addMetrics(fields, plan, line, tables);
    return parsed;
}

}  // namespace ranklane::logs
