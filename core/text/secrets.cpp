#include "core/text/secrets.h"

#include <array>

#include "core/text/digit_twins.h"
#include "core/text/secret_names.h"
#include "core/text/strings.h"

namespace ranklane {
namespace secrets {
namespace {

constexpr bool isLetterOrDigit(char c) {
    return isLetter(c) || isDigit(c);
}

/// The end of the letters, digits and `others` that start at `at`.
std::size_t endOfRun(std::string_view text, std::size_t at, std::string_view others) {
    while (at < text.size() &&
           (isLetterOrDigit(text[at]) || others.find(text[at]) != std::string_view::npos))
        ++at;
    return at;
}

/// Also after an escape, as in `\nhf_...` and `%3Dhf_...`.
bool startsWord(std::string_view text, std::size_t at) {
    return at == 0 || !isLetterOrDigit(text[at - 1]) || (at >= 2 && text[at - 2] == '\\') ||
           (at >= 3 && text[at - 3] == '%');
}

enum class Lead : std::uint8_t {
    Token,    ///< The start of a token of a known shape.
    Name,     ///< Part of a name, in any case.
    Url,      ///< A user and a password may follow.
    Command,  ///< A program that takes a password after a short flag.
    KeyBlock,
};

/// A piece of text near which a secret may be.
struct Clue {
    std::string_view text;
    Lead lead = Lead::Token;
    /// Of a Token: what it holds besides letters and digits. Of a Command: the flag.
    std::string_view more;
    std::size_t shortestRest = 20;
};

constexpr auto kClues = std::to_array<Clue>({
    {"hf_"},
    {"api_org_"},
    {"ghp_"},
    {"gho_"},
    {"ghu_"},
    {"ghs_"},
    {"ghr_"},
    {"gsk_"},
    {"npm_"},
    {"xai-"},
    {"dapi", Lead::Token, "", 32},
    {"sk_live_"},
    {"github_pat_", Lead::Token, "_"},
    {"glpat-", Lead::Token, "_-"},
    {"sk-", Lead::Token, "_-"},
    {"nvapi-", Lead::Token, "_-"},
    {"pypi-", Lead::Token, "_-", 50},
    {"dckr_pat_", Lead::Token, "_-"},
    {"wandb_v1_", Lead::Token, "_-"},
    {"xox", Lead::Token, "-"},
    {"AKIA", Lead::Token, "", 16},
    {"ASIA", Lead::Token, "", 16},
    {"AIza", Lead::Token, "_-", 30},
    {"ya29.", Lead::Token, "_-."},
    {"eyJ", Lead::Token, "_-.=", 30},
    {"Bearer ", Lead::Token, "_-.~+/=", 16},
    {"hooks.slack.com/services/", Lead::Token, "/"},
    {"discord.com/api/webhooks/", Lead::Token, "/_-"},
    {"token", Lead::Name},
    {"secret", Lead::Name},
    {"pass", Lead::Name},
    {"pwd", Lead::Name},
    {"key", Lead::Name},
    {"auth", Lead::Name},
    {"cookie", Lead::Name},
    {"credential", Lead::Name},
    {"sig", Lead::Name},
    {"://", Lead::Url},
    {"login ", Lead::Command, " -p "},
    {"sshpass ", Lead::Command, " -p "},
    {"curl ", Lead::Command, " -u "},
    {"curl ", Lead::Command, " --user "},
    {"PRIVATE KEY", Lead::KeyBlock},
});

/// The low five bits of each of the last three bytes, which are the same in either case.
constexpr unsigned nextTrigram(unsigned trigram, char c) {
    return ((trigram << 5U) | (static_cast<unsigned char>(c) & 31U)) & 0x7FFFU;
}

/// Chains the clues that start with the same trigram. Entries are an index plus one; 0 ends.
struct ClueTable {
    std::array<std::uint8_t, 0x8000> first{};
    std::array<std::uint8_t, kClues.size()> next{};
};

constexpr ClueTable kClueTable = [] {
    ClueTable table;
    for (std::size_t i = 0; i < kClues.size(); ++i) {
        unsigned trigram = 0;
        for (const char c : kClues[i].text.substr(0, 3)) trigram = nextTrigram(trigram, c);
        table.next[i] = table.first[trigram];
        table.first[trigram] = static_cast<std::uint8_t>(i + 1);
    }
    return table;
}();

bool isAt(const Clue& clue, std::string_view text, std::size_t at) {
    const std::string_view there = text.substr(at, clue.text.size());
    if (clue.lead != Lead::Name) return there == clue.text;
    return std::ranges::equal(there, clue.text, [](char a, char b) { return (a | 0x20) == b; });
}

/// From just after `://`.
Span passwordInUrl(std::string_view text, std::size_t at) {
    constexpr std::size_t kLongestLogin = 2048;
    std::string_view url = text.substr(at, kLongestLogin);
    url = url.substr(0, url.find_first_of(" \t\r\n\"'"));
    const std::string_view authority = url.substr(0, url.find('/'));
    const std::size_t colon = authority.find(':');
    std::size_t sign = authority.rfind('@');
    if (sign != std::string_view::npos && colon > sign)
        return looksGenerated(url.substr(0, sign)) ? Span{at, at + sign} : Span();
    if (colon == std::string_view::npos || authority.starts_with('[')) return {};
    // A password may hold a slash, but digits up to a slash are a port.
    if (sign == std::string_view::npos && !parseNumber<unsigned>(authority.substr(colon + 1)))
        sign = url.find('@');
    if (sign == std::string_view::npos || url.substr(sign).starts_with("@sha256:")) return {};
    return {at + colon + 1, at + sign};
}

/// From the space after the program's name.
Span passwordOfCommand(const Clue& clue, std::string_view text, std::size_t at) {
    constexpr std::size_t kLongestCommand = 512;
    std::string_view line = text.substr(at, kLongestCommand);
    line = line.substr(0, line.find_first_of("\r\n"));
    const std::string_view before = text.substr(0, at);
    if (before.ends_with("wandb login")) {
        for (const std::string_view word : split(line, " \"'")) {
            const auto begin = static_cast<std::size_t>(word.data() - text.data());
            if (!contains(word, "/") && looksGenerated(word)) return {begin, begin + word.size()};
        }
    }
    const std::size_t flag = line.find(clue.more);
    if (flag == std::string_view::npos) return {};
    const Span value = valueAt(text, at + flag + clue.more.size());
    if (!before.ends_with("curl")) return value;
    const std::size_t colon = text.substr(0, value.end).find(':', value.begin);
    return colon == std::string_view::npos ? Span() : Span{colon + 1, value.end};
}

/// From just after `PRIVATE KEY`, where the key is on the same line, as in a service account's
/// JSON.
Span bodyOfKey(std::string_view text, std::size_t at) {
    if (!text.substr(at).starts_with("-----")) return {};
    const std::size_t begin = at + 5;
    std::size_t end = endOfRun(text, begin, "+/=\\ ");
    while (end > begin && text[end - 1] == '\\') --end;
    return looksGenerated(text.substr(begin, end - begin)) ? Span{begin, end} : Span();
}

/// A key that is printed over many lines reaches this code a line at a time, so each line has to
/// be known by itself: 64 to 76 characters of base64, or fewer with padding.
Span lineOfKey(std::string_view text) {
    text = trimmedRight(text);
    const bool isPadded = text.ends_with('=');
    const std::size_t end = text.find_last_not_of('=') + 1;
    std::size_t begin = end;
    std::size_t capitals = 0;
    bool isHex = true;
    for (; begin > 0; --begin) {
        const char c = text[begin - 1];
        if (!isLetterOrDigit(c) && c != '+' && c != '/') break;
        capitals += c >= 'A' && c <= 'Z' ? 1 : 0;
        isHex = isHex && (c | 0x20) <= 'f';
    }
    const std::size_t size = text.size() - begin;
    if (size < 20 || size > 76 || isHex || capitals * 5 < size) return {};
    const bool fits = size >= 64 || (isPadded && size % 4 == 0) || text.substr(begin, 3) == "MII";
    return fits && (begin == 0 || contains(" \t]:", text.substr(begin - 1, 1)))
               ? Span{begin, text.size()}
               : Span();
}

/// Gathers the secrets of one text, from left to right.
class Search {
public:
    explicit Search(std::string_view text) : text_(text) {}

    std::vector<Span> run() {
        const char* bytes = text_.data();
        const std::uint8_t* firstClue = kClueTable.first.data();
        unsigned trigram = 0;
        for (std::size_t at = 0, size = text_.size(); at < size; ++at) {
            trigram = nextTrigram(trigram, bytes[at]);
            if (firstClue[trigram] != 0 && at >= 2) tryClues(firstClue[trigram], at - 2);
        }
        keep(lineOfKey(text_));
        return std::move(found_);
    }

private:
    void tryClues(std::size_t entry, std::size_t at) {
        if (!found_.empty() && at >= found_.back().begin && at < found_.back().end) return;
        for (; entry != 0; entry = kClueTable.next[entry - 1]) {
            if (isAt(kClues[entry - 1], text_, at)) keep(follow(kClues[entry - 1], at));
        }
    }

    Span follow(const Clue& clue, std::size_t at) {
        const std::size_t after = at + clue.text.size();
        switch (clue.lead) {
            case Lead::Token: return token(clue, at);
            case Lead::Name: return named(at);
            case Lead::Url: return passwordInUrl(text_, after);
            case Lead::Command: return passwordOfCommand(clue, text_, after - 1);
            case Lead::KeyBlock: return bodyOfKey(text_, after);
        }
        return {};
    }

    /// The prefix stays, since it tells whose token was used.
    Span token(const Clue& clue, std::size_t at) const {
        if (!startsWord(text_, at)) return {};
        constexpr std::size_t kJudgedBytes = 256;
        const std::size_t begin = at + clue.text.size();
        const std::string_view near = text_.substr(begin, kJudgedBytes);
        const std::string_view rest = near.substr(0, endOfRun(near, 0, clue.more));
        if (rest.size() < clue.shortestRest || !looksGenerated(rest)) return {};
        return {begin, endOfRun(text_, begin, clue.more)};
    }

    Span named(std::size_t at) {
        if (at < lastName_.end) return {};
        lastName_ = nameAround(text_, at);
        return secretNamed(text_, lastName_);
    }

    void keep(Span span) {
        if (!span.empty() && text_.substr(span.begin, span.end - span.begin) != "***")
            found_.push_back(span);
    }

    std::string_view text_;
    Span lastName_;
    std::vector<Span> found_;
};

/// The search takes all digits alike, but in a few clues, in a URL's port and in `\u0026`.
bool mayHaveTwinWithSecret(std::string_view text) {
    const std::string zeroed = zeroedTwin(text);
    return containsAny(zeroed, {"://", "u0000"}) ||
           std::ranges::any_of(kClues, [&](const Clue& clue) {
               return std::ranges::any_of(clue.text, isDigit) &&
                      contains(zeroed, zeroedTwin(clue.text));
           });
}

/// What is known of a text's twins.
enum class Twins : std::uint8_t { Unseen, SeenOnce, HoldNoSecret, MustBeSearched };

}  // namespace
}  // namespace secrets

bool maskSecrets(std::string_view text, std::string& masked) {
    using secrets::Twins;
    constexpr std::size_t kShortestRemembered = 32;
    thread_local TwinMemo<Twins> memo;
    Twins unkept = Twins::MustBeSearched;
    Twins& twins = text.size() < kShortestRemembered ? unkept : memo.about(text);
    if (twins == Twins::HoldNoSecret) return false;
    std::vector<secrets::Span> spans = secrets::Search(text).run();
    if (twins == Twins::SeenOnce)
        twins = spans.empty() && !secrets::mayHaveTwinWithSecret(text) ? Twins::HoldNoSecret
                                                                       : Twins::MustBeSearched;
    if (twins == Twins::Unseen) twins = Twins::SeenOnce;
    if (spans.empty()) return false;
    std::ranges::sort(spans, {}, &secrets::Span::begin);
    std::string result;
    std::size_t done = 0;
    for (const secrets::Span& span : spans) {
        if (span.begin >= done) result.append(text.substr(done, span.begin - done)).append("***");
        done = std::max(done, span.end);
    }
    masked = std::move(result.append(text.substr(done)));
    return true;
}

}  // namespace ranklane
