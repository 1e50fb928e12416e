#include "core/readers/log/steps/step_line.h"

#include <nlohmann/json.hpp>

#include "core/readers/log/steps/fields.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::logs {
namespace {

/// How sure it is that a field is the step number; 0 if it is not.
int stepScore(const Field& field) {
    if (!containsAny(field.key, {"step", "it", "batch", "update"})) return 0;
    const std::vector<std::string_view> words = field.words();
    if (words.empty() || !parseNumber<std::uint32_t>(field.number) || field.duration()) return 0;
    if (containsAny(field.key, {"max", "num", "per ", "skipped", "nan", "accum", "total step",
                                "total_step", "total iter"}))
        return 0;
    if (isOneOf(words.back(), {"batch", "it", "update", "updates"})) return 1;
    if (!isOneOf(words.back(), {"step", "steps", "iter", "iters", "iteration", "globalstep"}))
        return 0;
    if (contains(field.key, "micro")) return 1;
    return contains(field.key, "global") ? 3 : 2;
}

/// How sure it is that a field is the duration of the whole step; 0 if it is no duration.
int durationScore(const Field& field) {
    if (!field.duration()) return 0;
    const std::vector<std::string_view> words = field.words();
    if (std::ranges::count(words, "eta") > 0 ||
        containsAny(field.key, {"remain", "timeout", "left", "estimate"}))
        return 0;
    if (containsAny(field.key,
                    {"data", "load", "fwd", "bwd", "forward", "backward", "optim", "comm"}))
        return 1;
    if (containsAny(field.key, {"avg", "average", "mean"})) return 2;
    if (containsAny(field.key, {"step", "iter", "batch"}) || contains(field.unit, "/")) return 5;
    return containsAny(field.key, {"total", "elapsed", "train"}) ? 3 : 4;
}

const Field* best(const std::vector<Field>& fields, int (*score)(const Field&)) {
    const Field* found = nullptr;
    int highest = 0;
    for (const Field& field : fields) {
        if (const int own = score(field); own > highest)
            std::tie(found, highest) = std::pair(&field, own);
    }
    return found;
}

bool isMetric(std::string_view key) {
    if (contains(key, "loss")) return !contains(key, "scale");
    return isOneOf(key, {"tps", "wps", "mfu", "grad_norm", "grad norm"}) ||
           containsAny(key, {"throughput", "tflop", "samples/s", "tokens/s", "tok/s", "persec",
                             "per second", "per_sec"});
}

/// "Checkpointing took 75 seconds" gives "Checkpointing"; "Sleeping 2 seconds" gives nothing.
std::string phaseName(std::string_view line, const std::vector<Field>& fields, const Field& timed) {
    const std::vector<std::string_view> words = timed.words();
    const auto reportsTime = [](std::string_view word) {
        return isOneOf(
            word, {"took", "takes", "taken", "time", "elapsed", "duration", "in", "spent", "cost"});
    };
    if (std::ranges::none_of(words, reportsTime) ||
        containsAny(timed.key, {"retry", "will ", "avg", "average"}))
        return {};
    std::size_t first = timed.keyAt;
    // In "Epoch:0 took 9 s", the subject stands before the number before.
    for (const Field* field = &timed; field != fields.data() && field->words().size() <= 1;)
        first = (--field)->keyAt;
    std::string name;
    for (const std::string_view word :
         split(line.substr(first, timed.numberAt - first), " \t:=\"")) {
        const bool filler = isOneOf(word, {"took", "takes", "in"}) || word.starts_with('(') ||
                            std::ranges::any_of(word, isDigit);
        if (!filler) name.append(name.empty() ? "" : " ").append(word);
    }
    return name;
}

/// "500/50000 train_loss: 3.27" counts steps with no word for them.
const Field* leadingCount(std::string_view body, const std::vector<Field>& fields) {
    const bool isCount = fields.size() > 2 && fields[0].key.empty() &&
                         body.substr(fields[1].numberAt - 1, 1) == "/" && fields[1].key.empty() &&
                         parseNumber<std::uint32_t>(fields[0].number) &&
                         contains(fields[2].key, "loss");
    return isCount ? fields.data() : nullptr;
}

void planMetrics(const std::vector<Field>& fields, LinePlan& plan, StepTables& tables) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const Field& field = fields[i];
        const std::string& name = isMetric(field.key) ? field.key : field.unit;
        const bool unitIsNextKey =
            &name == &field.unit &&
            (!contains(name, "/") || (i + 1 < fields.size() && fields[i + 1].key == name));
        if (!unitIsNextKey && isMetric(name))
            plan.metrics.emplace_back(i, tables.metricNames.intern(validUtf8(name)));
    }
}

void addMetrics(const std::vector<Field>& fields, const LinePlan& plan, StepLine& line,
                StepTables& tables) {
    for (const auto& [index, name] : plan.metrics) {
        if (const auto value = parseNumber<double>(fields[index].number))
            tables.addMetric(line, name, *value);
    }
}

/// MLPerf's `:::MLLOG {JSON}`. Only lines with a step's time are steps.
std::optional<ParsedStep> parseMlperf(std::string_view json, StepTables& tables, LogClock& clock) {
    if (!contains(json, "train_step_time") ||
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
    const auto seconds = number("/value/train_step_time", 1e6);
    const auto milliseconds = number("/time_ms", 3.7e12);
    if (!step || !seconds || !milliseconds) return std::nullopt;
    StepLine line{std::llround(*step), std::llround(*seconds * 1e9),
                  clock.resolve({0, std::llround(*milliseconds) * kMillisecond}),
                  tables.idOf({"mllog|step time"})};
    line.textHash = static_cast<std::uint32_t>(std::hash<std::string_view>()(json));
    for (const auto& [path, value] : record.items()) {
        const std::string_view name = withoutPrefix(path, "/value/");
        if (name != path && value.is_number() && isMetric(name))
            tables.addMetric(line, tables.metricNames.intern(validUtf8(name)), value.get<double>());
    }
    return ParsedStep{line};
}

void describeStep(const Field& step, const Field* timed, std::string_view body, StepForm& form) {
    form.words = step.key + "|" + (timed != nullptr ? timed->key : "");
    form.isInMinutes = timed != nullptr && isOneOf(timed->unit, {"m", "min", "mins", "minutes"});
    const std::string lower = lowercase(body);
    if (containsAny(lower, {"checkpoint", "saving", "saved"}))
        form.source = StepForm::Source::Saving;
    form.isAside =
        form.source == StepForm::Source::Saving ||
        containsAny(lower, {"val_", "val loss", "validat", "evaluat", "eval_", "eval ", "warmup"});
    if (timed == &step + 1 && timed->unit.empty() && timed->words().size() == 1 &&
        step.words().size() > 1)
        form.series =
            validUtf8(step.key.substr(0, step.key.size() - step.words().back().size() - 1));
}

LinePlan makePlan(std::string_view text, const std::vector<Field>& fields, bool hasTime,
                  StepTables& tables) {
    const Field* step = best(fields, stepScore);
    if (step == nullptr) step = leadingCount(text, fields);
    const Field* timed = best(fields, durationScore);
    StepForm form{.phase = timed != nullptr ? validUtf8(phaseName(text, fields, *timed)) : ""};
    if (step != nullptr ? timed == nullptr && !hasTime : form.phase.empty()) return {};

    const auto indexOf = [&](const Field* field) {
        return static_cast<std::size_t>(field - fields.data());
    };
    LinePlan plan;
    if (timed != nullptr)
        std::tie(plan.timed, plan.unit) = std::pair(indexOf(timed), timed->lengthOfUnit());
    if (step != nullptr) {
        plan.step = indexOf(step);
        describeStep(*step, timed, text, form);
        planMetrics(fields, plan, tables);
        const auto rank = std::ranges::find_if(fields, [](const Field& field) {
            return contains(field.key, "rank") && field.words().back() == "rank" &&
                   !contains(field.key, "local");
        });
        if (rank != fields.end()) plan.rank = indexOf(&*rank);
    }
    plan.form = tables.idOf(std::move(form));
    return plan;
}

const LinePlan& planOf(std::string_view text, const std::vector<Field>& fields, bool hasTime,
                       StepTables& tables) {
    constexpr std::size_t kMostPlans = 512;
    std::string shape(1, hasTime ? 'T' : ' ');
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
    return tables.plans[std::move(shape)] = makePlan(text, fields, hasTime, tables);
}

}  // namespace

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
    if (!containsAny(text, {"loss", "Loss"})) return;
    const std::vector<Field> fields = findFields(text);
    LinePlan plan;
    planMetrics(fields, plan, tables);
    addMetrics(fields, plan, line, tables);
}

std::optional<ParsedStep> parseStepLine(std::string_view body, std::string_view stamp,
                                        StepTables& tables, LogClock& clock) {
    if (std::ranges::none_of(body, isDigit)) return std::nullopt;
    if (const std::size_t at = body.find(":::MLLOG "); at != std::string_view::npos)
        return parseMlperf(body.substr(at + 9), tables, clock);
    std::string text(trimmed(body));
    std::string prefix(stamp);
    std::optional<Timestamp> time = takeTimestamp(text);
    if (const auto outer = takeTimestamp(prefix)) time = outer;

    const std::vector<Field> fields = findFields(text);
    const LinePlan& plan = planOf(text, fields, time.has_value(), tables);
    if (!plan.form) return std::nullopt;

    ParsedStep parsed;
    StepLine& line = parsed.line;
    line.form = *plan.form;
    if (plan.step) line.rawStep = parseNumber<std::int64_t>(fields[*plan.step].number).value_or(0);
    if (plan.timed)
        line.rawDuration = fields[*plan.timed].durationIn(plan.unit).value_or(StepLine::kUnknown);
    if (plan.rank) parsed.rank = parseRank(fields[*plan.rank].number);
    if (time) line.rawTime = clock.resolve(*time);
    line.textHash = static_cast<std::uint32_t>(
        std::hash<std::string_view>()(body.substr(0, body.size() - (body.ends_with(',') ? 1 : 0))) +
        std::hash<std::string_view>()(stamp));
    addMetrics(fields, plan, line, tables);
    return parsed;
}

}  // namespace ranklane::logs
