#include "core/readers/log/lines/prefixes.h"

#include "core/readers/log/lines/labels.h"
#include "core/readers/log/lines/prefix_recipe.h"
#include "core/text/digit_twins.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::logs {
namespace {

constexpr int kMostPrefixes = 24;
constexpr std::size_t kLongestStamp = 44;
constexpr std::size_t kLongestBracket = 120;

std::string_view wordAt(std::string_view text) {
    return text.substr(0, std::min(text.find(' '), kLongestBracket));
}

/// "train.py:212", "x.cc:38" or "module:function:12".
bool isPlaceInCode(std::string_view word) {
    const std::size_t colon = word.find(':');
    return colon != std::string_view::npos && !isDigit(word.front()) &&
           (contains(word, ".") || isDigit(word.back())) &&
           (containsAny(word, {".py:", ".cc:", ".cpp:", ".h:", ".c:"}) ||
            (std::ranges::count(word, ':') == 2 && isDigit(word.back()) &&
             isLetter(word[colon + 1])));
}

/// Takes one line's prefixes: a platform's, a launcher's and a logger's, in any order.
class Peeler {
public:
    /// It notes in `recipe`, if there is one, what it does that depends on the values of digits.
    Peeler(std::string_view line, Source& source, PrefixRecipe* recipe = nullptr)
        : rest_(line), source_(source), recipe_(recipe) {
        result_.record.text = line;
    }

    Prefixed run() {
        for (int taken = 0; taken < kMostPrefixes && takeOne(); ++taken) {
        }
        Record& record = result_.record;
        record.indent = skipSpace(rest_, 0);
        record.body = trimmed(rest_);
        return result_;
    }

private:
    bool takeOne() {
        const std::string_view text = rest_.substr(skipSpace(rest_, 0));
        if (text.empty()) return false;
        const bool followsLevel = result_.record.level.has_value();
        if (const std::size_t length = takeLabel(text, source_, followsLevel)) {
            if (recipe_ != nullptr) recipe_->addLabel(text, length, followsLevel);
            result_.record = {.text = rest_ = text.substr(length)};
            isInHead_ = false;
            return true;
        }
        std::size_t length = text.front() == '[' ? takeBracket(text) : takeStamp(text);
        if (length == 0) length = takeLevel(text);
        if (length == 0 && isInHead_ && rest_.size() - text.size() < 2)
            length = takeNameOrSeparator(text);
        if (length == 0) return false;
        rest_ = withoutPrefix(text.substr(length), " ");
        return true;
    }

    std::optional<Timestamp> stampIn(std::string_view text) {
        const std::optional<Timestamp> stamp = findTimestamp(text);
        if (recipe_ != nullptr) recipe_->addSearch(text, stamp);
        return stamp;
    }

    /// `stamp` is the last that was found.
    void noteStamp(const Timestamp& stamp, std::string_view text) {
        if (recipe_ != nullptr) recipe_->keepLastStamp();
        if (result_.stamp) {
            if (!result_.outerStamp) result_.outerStamp = result_.stamp;
            result_.record = {.text = text};
        }
        result_.stamp = stamp;
        isInHead_ = true;
    }

    void noteLevel(char initial) {
        Record& record = result_.record;
        record.isFatal = initial == 'F' || initial == 'C';
        record.level = LogLevel::Info;
        if (initial == 'W') record.level = LogLevel::Warning;
        if (initial == 'E' || record.isFatal) record.level = LogLevel::Error;
        isInHead_ = true;
    }

    static bool isLevel(std::string_view word) {
        return word.size() >= 3 && word.size() <= 8 &&
               isOneOf(word, {"INFO", "WARNING", "WARN", "ERROR", "DEBUG", "CRITICAL", "FATAL",
                              "TRACE", "NOTICE", "LOGS", "ERR"});
    }

    std::size_t takeStamp(std::string_view text) {
        if (!isDigit(text.front()) && (text.size() < 12 || !(isDigit(text[1]) || text[3] == ' ')))
            return 0;
        const auto stamp = stampIn(text.substr(0, kLongestStamp));
        if (!stamp || stamp->first != 0) return 0;
        noteStamp(*stamp, text);
        const std::string_view after = text.substr(stamp->end);
        if (isLetter(text.front()) && isDigit(text[1])) {
            // glog: "E0304 10:11:12.3 4100 api.py:869] ".
            noteLevel(text.front());
            const std::size_t close = after.substr(0, 2 * kLongestBracket).find(']');
            result_.record.loggerPid = digitsAt(after, skipSpace(after, 0));
            if (close != std::string_view::npos) return stamp->end + close + 1;
        }
        if (isOneOf(after.substr(0, 10), {" stdout F ", " stderr F "})) return stamp->end + 9;
        return stamp->end + takeSyslogHead(after);
    }

    /// The journal's " host kernel:" and " host python[712]:".
    std::size_t takeSyslogHead(std::string_view text) {
        if (!text.starts_with(' ') || text.size() < 4 || !isLetter(text[1])) return 0;
        const std::string_view host = wordAt(text.substr(1));
        const std::string_view unit = wordAt(text.substr(std::min(text.size(), host.size() + 2)));
        const bool isUnit =
            unit == "kernel:" || (unit.ends_with("]:") && isLetter(unit.front()) &&
                                  isDigit(unit[unit.size() - 3]) && contains(unit, "["));
        if (!isUnit || isLevel(host) || host.ends_with(':')) return 0;
        (unit == "kernel:" ? source_.host : source_.pod) = host;
        return host.size() + unit.size() + 2;
    }

    /// A logger's brackets hold a time, a level, a place in the code or one name.
    std::size_t takeBracket(std::string_view text) {
        const std::size_t close = text.substr(0, kLongestBracket).find(']');
        if (close == std::string_view::npos) return 0;
        const std::string_view inside = text.substr(1, close - 1);
        const auto stamp = stampIn(inside);
        bool isOfLogger = stamp.has_value();
        if (stamp) noteStamp(*stamp, text);
        if (stamp && stamp->first == 0 && isLetter(inside.front()) && isDigit(inside[1]))
            noteLevel(inside.front());
        const std::vector<std::string_view> words = split(inside, " |,");
        for (const std::string_view word : words) {
            const bool isInitial = word.size() == 1 && contains("IWEF", word) &&
                                   (isInHead_ || isPlaceInCode(words.back()));
            const bool isLevelWord =
                isLevel(word) ||
                (words.size() == 1 && isOneOf(word, {"info", "warning", "error", "critical"}));
            if (isLevelWord || isInitial) noteLevel(static_cast<char>(word.front() & ~0x20));
            isOfLogger = isOfLogger || isLevelWord || isPlaceInCode(word);
            // SGLang's workers. With replicas or stages, or inside an actor, this is no global
            // rank.
            if (stamp && word.starts_with("TP") && !containsAny(inside, {"DP", "PP"}) &&
                !source_.isOneProcess())
                source_.rank = parseRank(word.substr(2));
        }
        if (words.size() == 1 && isInHead_ && inside.starts_with("rank") && !source_.rank)
            source_.rank = parseRank(inside.substr(4));
        // "[10/500]" counts steps, and "[6] finished" lists ranks.
        const bool isName = words.size() == 1 &&
                            (isLetter(inside.front()) || inside.front() == '_') &&
                            (isInHead_ || startsWithStamp(text.substr(close + 1))) &&
                            !containsAny(lowercase(inside), {"step", "iter", "epoch", "loss"});
        const bool isPid = inside.size() > 3 && digitsAt(inside, 0) == inside;
        if (!isOfLogger && !isName && !isPid) return 0;
        isInHead_ = isInHead_ || isOfLogger;
        return close + 1;
    }

    bool startsWithStamp(std::string_view text) {
        const auto stamp = stampIn(text.substr(0, kLongestStamp));
        return stamp && stamp->first <= 1;
    }

    std::size_t takeLevel(std::string_view text) {
        const std::size_t size = static_cast<std::size_t>(
            std::ranges::find_if(text, [](char c) { return c < 'A' || c > 'Z'; }) - text.begin());
        const std::string_view after = text.substr(size);
        const bool isInitial = size == 1 && isInHead_ && after.starts_with(' ') &&
                               contains("IWEF", text.substr(0, 1)) &&
                               isPlaceInCode(wordAt(after.substr(1)));
        if ((!isLevel(text.substr(0, size)) && !isInitial) ||
            !(after.empty() || contains(" :|]", after.substr(0, 1))))
            return 0;
        noteLevel(text.front());
        // Python's default: "ERROR:root:".
        if (after.starts_with(':') && after.size() > 1 && (isLetter(after[1]) || after[1] == '_')) {
            const std::size_t colon = wordAt(after).find(':', 1);
            if (colon != std::string_view::npos) return size + colon + 1;
        }
        // Levels are padded to one width.
        const std::size_t next = skipSpace(after, 0);
        return size + (next < after.size() && contains("|-[", after.substr(next, 1)) && next > 0
                           ? next - 1
                           : 0);
    }

    std::size_t takeNameOrSeparator(std::string_view text) const {
        const std::string_view word = wordAt(text);
        if (isOneOf(word, {"-", "|", ":", ">>", "{}", "]"})) return word.size();
        if (text.starts_with("][")) return 1;
        if (text.starts_with('(')) {
            const std::size_t close = text.substr(0, kLongestBracket).find(')');
            return close != std::string_view::npos && contains(text.substr(0, close), ".py")
                       ? close + 1
                       : 0;
        }
        const std::string_view after = text.substr(word.size());
        if (isPlaceInCode(word) &&
            (word.ends_with(']') || word.ends_with(':') || after.starts_with(" - ")))
            return word.size();
        // A logger's name is known by the level after it, or by the dashes around it.
        if (!isLetter(word.front()) && word.front() != '_') return 0;
        const std::size_t next = after.find_first_not_of(" -|[");
        const bool levelFollows =
            !result_.record.level && next != std::string_view::npos &&
            isLevel(after.substr(next, after.find_first_of(" :]", next) - next)) && word != "NCCL";
        const bool isDashed =
            result_.record.level && after.starts_with(" - ") && !contains(word, ":");
        return levelFollows || isDashed ? word.size() : 0;
    }

    std::string_view rest_;
    Source& source_;
    PrefixRecipe* recipe_;
    Prefixed result_;
    bool isInHead_ = false;  ///< A time or a level has been taken since the last label.
};

/// Most lines have no twin, so a recipe is written only at the second.
struct KnownPrefixes {
    int seen = 0;
    std::optional<PrefixRecipe> recipe;
};

}  // namespace

Prefixed takeFurtherPrefixes(std::string_view text, Source& source) {
    return Peeler(text, source).run();
}

Prefixed takePrefixes(std::string_view line, Source& source) {
    thread_local TwinMemo<KnownPrefixes> memo;
    KnownPrefixes& known = memo.about(line);
    Prefixed result;
    if (known.recipe) {
        if (known.recipe->follow(line, source, result)) return result;
        source = {};
    }
    known.seen = std::min(known.seen + 1, 3);
    if (known.seen != 2) return result = Peeler(line, source).run();
    PrefixRecipe recipe(line);
    result = Peeler(line, source, &recipe).run();
    if (recipe.finish(result.record, source)) known.recipe = std::move(recipe);
    return result;
}

std::size_t findGluedMessage(std::string_view body) {
    for (std::size_t at = 0; (at = body.find("[rank", at + 1)) != std::string_view::npos;) {
        const std::size_t digits = digitsAt(body, at + 5).size();
        if (digits > 0 && body.substr(at + 5 + digits, 2) == "]:") return at;
    }
    return std::string_view::npos;
}

}  // namespace ranklane::logs
