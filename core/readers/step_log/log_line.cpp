#include "core/readers/step_log/log_line.h"

#include <fmt/format.h>

#include "core/readers/step_log/fields.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::steplog {
namespace {

constexpr std::size_t kNpos = std::string_view::npos;

std::string withoutColours(std::string_view raw) {
    std::string plain;
    for (std::size_t at = 0; at < raw.size(); ++at) {
        if (raw.substr(at).starts_with("\x1b[")) {
            while (at < raw.size() && !isLetter(raw[at])) ++at;
        } else {
            plain += raw[at];
        }
    }
    return plain;
}

/// Prefixes stack: srun's ` 3: `, torchrun's `[default3]:`, and PyTorch's own `[rank9]:`.
std::string_view takePrefixes(std::string_view line, Speaker& speaker) {
    while (true) {
        line = trimmed(line);
        const std::size_t colon = line.find(':');
        if (colon == kNpos || colon == 0 || colon > 24) return line;
        const std::string_view prefix = line.substr(0, colon);
        if (parseRank(prefix) && line.substr(colon).starts_with(": ")) {
            speaker.tag = fmt::format("task {}", prefix);
        } else if (prefix.size() > 3 && prefix.front() == '[' && prefix.back() == ']' &&
                   isLetter(prefix[1]) && isDigit(prefix[colon - 2]) && !contains(prefix, " ")) {
            const std::string_view role = prefix.substr(1, colon - 2);
            if (const auto rank = parseRank(withoutPrefix(role, "rank")))
                speaker.rank = rank;
            else
                speaker.tag += fmt::format("{}{}", speaker.tag.empty() ? "" : " ", role);
        } else {
            return line;
        }
        line.remove_prefix(colon + 1);
    }
}

std::string_view wordAfter(std::string_view line, std::string_view key) {
    const std::size_t at = line.find(key);
    if (at == kNpos) return {};
    line.remove_prefix(at + key.size());
    return line.substr(0, line.find_first_of(" ,)]("));
}

Watchdog parseWatchdog(std::string_view line) {
    const auto ranFor = parseScaled(wordAfter(line, "ran for "), 6);
    return {.seq = seqOrNone(parseNumber<std::int64_t>(wordAfter(line, "SeqNum="))),
            .op = opFromName(wordAfter(line, "OpType=")),
            .timeoutMs = parseNumber<std::int64_t>(wordAfter(line, "Timeout(ms)=")),
            .ranFor = ranFor && *ranFor >= 0 && *ranFor < 365 * kDay ? ranFor : std::nullopt,
            .localRank = parseRank(wordAfter(line, "Rank "))};
}

/// How sure it is that a field is the step number; 0 if it is not.
int stepScore(const Field& field) {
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
    const auto found = std::ranges::max_element(fields, {}, score);
    return found == fields.end() || score(*found) == 0 ? nullptr : &*found;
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

void readFields(std::string_view body, LogLine& line) {
    const std::vector<Field> fields = findFields(body);
    const Field* step = best(fields, stepScore);
    const Field* timed = best(fields, durationScore);
    if (timed != nullptr) {
        line.duration = timed->duration();
        line.phase = phaseName(body, fields, *timed);
    }
    if (step == nullptr) return;
    line.step = parseNumber<std::int64_t>(step->number);
    line.form = step->key + "|" + (timed != nullptr ? timed->key : "");
    const std::string lower = lowercase(body);
    line.isAside = containsAny(lower, {"val_", "val loss", "validat", "evaluat", "eval_", "eval ",
                                       "checkpoint", "saving", "saved", "warmup"});
    if (timed == step + 1 && timed->words().size() == 1 && timed->unit.empty() &&
        step->words().size() > 1) {
        line.series = step->key.substr(0, step->key.size() - step->words().back().size() - 1);
    }
    for (const Field& field : fields) {
        const bool namesRank = !field.words().empty() && field.words().back() == "rank" &&
                               !contains(field.key, "local");
        if (namesRank && !line.speaker.rank) line.speaker.rank = parseRank(field.number);
        const std::string& name = isMetric(field.key) ? field.key : field.unit;
        const auto value = parseNumber<double>(field.number);
        const bool unitIsNextKey =
            &name == &field.unit &&
            (!contains(name, "/") || (&field != &fields.back() && (&field + 1)->key == name));
        if (value && isMetric(name) && !unitIsNextKey) line.metrics.emplace_back(name, *value);
    }
}

}  // namespace

LogLine parseLine(std::string_view raw) {
    LogLine line;
    line.text = validUtf8(trimmed(withoutColours(raw)));
    std::string body(takePrefixes(line.text, line.speaker));
    line.stamp = takeTimestamp(body);
    if (contains(body, "[PG "))
        line.group = wordAfter(body, contains(body, "PG GUID ") ? "PG GUID " : "[PG ");
    if (contains(body, "Watchdog caught collective operation timeout"))
        line.watchdog = parseWatchdog(body);
    else
        readFields(body, line);
    if (line.speaker.rank) line.speaker.tag.clear();
    return line;
}

}  // namespace ranklane::steplog
