#include "core/text/digit_twins.h"

#include <re2/re2.h>

#include <random>

#include "core/readers/log/lines/prefixes.h"
#include "core/rules/any_digits.h"
#include "core/rules/matches.h"
#include "core/text/secrets.h"
#include "tests/support/fixtures.h"

namespace ranklane::testing {
namespace {

/// Most digits stay, so that most times stay valid.
std::string withOtherDigits(std::string text, std::mt19937& random) {
    for (char& c : text) {
        if (isDigit(c) && random() % 6 == 0) c = static_cast<char>('0' + random() % 10);
    }
    return text;
}

auto factsOf(const std::optional<logs::Timestamp>& stamp) {
    const logs::Timestamp own = stamp.value_or(logs::Timestamp{-1});
    return std::tuple(own.timeOfDay, own.midnight, own.dayFirstMidnight, own.offset);
}

auto factsOf(const logs::Prefixed& line) {
    const logs::Record& record = line.record;
    return std::tuple(record.text, record.body, record.indent, record.level, record.isFatal,
                      record.loggerPid, factsOf(line.stamp), factsOf(line.outerStamp));
}

}  // namespace

TEST_CASE("Texts are twins if they differ only where both have a digit") {
    const std::string text(GENERATE(1U, 15U, 16U, 17U, 40U), '7');
    for (std::size_t at = 0; at < text.size(); ++at) {
        for (const char c : std::string_view("/09:w\xB7")) {
            std::string other = text;
            other[at] = c;
            CAPTURE(other);
            CHECK(areTwins(text, other) == isDigit(c));
            CHECK(areTwins(other, text) == isDigit(c));
            if (isDigit(c)) CHECK(hashOfTwins(other) == hashOfTwins(text));
        }
    }
    CHECK_FALSE(areTwins(text, text + "7"));
}

TEST_CASE("A pattern is widened only where it tells digits apart") {
    for (const char* pattern : {R"(\d{2,3} [0-9a-f]+ (?P<n1>\w+) [^\d] \x3a [[:digit:]])", "a{b"})
        CHECK(rules::withAnyDigits(pattern) == std::nullopt);
    CHECK(rules::withAnyDigits("Xid 79") == R"(Xid (?:7|\d)(?:9|\d))");
    CHECK(rules::withAnyDigits("[1-9]x{2}") == R"((?:[1-9]|\d)x{2})");
    CHECK(rules::withAnyDigits("[^]0]") == R"((?:[^]0]|\d))");
    CHECK(rules::withAnyDigits(R"(\x31\061[!-;][+-4])") ==
          R"((?:\x31|\d)(?:\061|\d)[!-;](?:[+-4]|\d))");
    CHECK(rules::withAnyDigits(R"(\Q[1\E+)") == R"(\[(?:1|\d)+)");
}

TEST_CASE("The rules match each line as if none of its twins had come before") {
    const rules::RuleBook book;
    std::mt19937 random(1);
    rules::Matches found;
    int changed = 0;
    for (const rules::Rule& rule : book.rules()) {
        for (std::size_t round = 0; round < 12; ++round) {
            const std::string line = withOtherDigits(
                std::string(trimmed(rule.samples[round / 6 % rule.samples.size()])), random);
            CAPTURE(rule.note.id, line);
            found.scan(book, line);
            const std::vector<rules::Match> all = found.all(rule.role);
            const auto own = std::ranges::find_if(
                all, [&](const rules::Match& each) { return &each.rule() == &rule; });
            std::vector<re2::StringPiece> groups(
                static_cast<std::size_t>(rule.pattern->NumberOfCapturingGroups()) + 1);
            const bool matches =
                rule.pattern->Match(line, 0, line.size(), RE2::UNANCHORED, groups.data(),
                                    static_cast<int>(groups.size()));
            REQUIRE((own != all.end()) == matches);
            changed += matches ? 0 : 1;
            if (!matches) continue;
            for (const auto& [name, index] : rule.groups)
                CHECK((*own)[name] == std::string(groups[static_cast<std::size_t>(index)]));
        }
    }
    CHECK(changed > 0);
}

TEST_CASE("A line's prefixes are those that it has without its twins before it") {
    const std::string first = GENERATE(
        as<std::string>(), "[rank12]: 2026-11-03 03:10:12,301 INFO step: 1 loss: 8.95",
        "  3: [default1]:[rank9]:[E1103 23:20:07.000000301 Group.cpp:632] [Rank 9] timeout",
        "W1103 03:10:13.000000 3900 api.py:900] Sending process 41 closing signal",
        "2026-03-04T10:11:12.5Z stdout F [03/04/2026 07:11:12 PM] WARNING: slow",
        "node-07: gpu-07:4100:4400 [3] NCCL INFO Init", "[2026-01-02 10:11:12 TP3] Decode batch",
        "Mar  4 10:11:12 ash-3 kernel: NVRM: Xid 79", "Tue Mar  4 10:11:12 1999 started",
        "25:11:12 step 4", "10:11:12 -1234 items", "[rank1048577]: step 1", "1048577: step 1",
        "(Worker rank=2 pid=7, ip=10.0.0.2) INFO 03-04 10:11:12 x.py:3] up",
        "[2026-01-02 10:11:12][rank3][INFO] - step 2", "[1,3]<stdout>:[trainer][10:11:12] 5: x");
    std::mt19937 random(2);
    for (int round = 0; round < 300; ++round) {
        const std::string line = round < 3 ? first : withOtherDigits(first, random);
        CAPTURE(line);
        logs::Source quick;
        logs::Source thorough;
        REQUIRE(factsOf(logs::takePrefixes(line, quick)) ==
                factsOf(logs::takeFurtherPrefixes(line, thorough)));
        REQUIRE(quick == thorough);
    }
}

TEST_CASE("A secret is masked even after its harmless twins") {
    const std::string key = "Zq81Kd0aLm3xWp7RtY5uVb2Nc9Hs4EfG";
    const auto [harmless, secret] =
        GENERATE_REF(std::pair("got ya28." + key, "got ya29." + key),
                     std::pair("got wandb_v2_" + key, "got wandb_v1_" + key),
                     std::pair("h/o?a=1\\u0027sig=" + key, "h/o?a=1\\u0026sig=" + key));
    std::string masked;
    for (int round = 0; round < 3; ++round) CHECK_FALSE(maskSecrets(harmless, masked));
    for (int round = 0; round < 3; ++round) CHECK(maskSecrets(secret, masked));
}

}  // namespace ranklane::testing
