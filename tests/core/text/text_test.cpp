#include "core/text/units.h"
#include "tests/support/fixtures.h"

namespace ranklane::testing {

TEST_CASE("Decimal times become exact nanoseconds") {
    CHECK(parseScaled("1712195495406752.797", 3) == 1712195495406752797);
    CHECK(parseScaled("1.7121954954067528e15", 3) == 1712195495406752800);
    CHECK(parseScaled("523.9324999", 3) == 523932);
    CHECK(parseScaled("0.0005", 3) == 1);
    CHECK(parseScaled("-2E-3", 3) == -2);
    CHECK(parseScaled("1e-30", 3) == 0);
    for (const char* text : {"", "-", "inf", "1.5x", "1e", "1e30", "99999999999999999999"})
        CHECK_FALSE(parseScaled(text, 3));
}

TEST_CASE("Numbers are written as people read them") {
    CHECK(formatDuration(999) == "999 ns");
    CHECK(formatDuration(449'400) == "449 µs");
    CHECK(formatDuration(999'700) == "1.00 ms");
    CHECK(formatDuration(-4'510'000) == "-4.51 ms");
    CHECK(formatDuration(760 * kSecond) == "12 min 40 s");
    CHECK(formatDuration(90'060 * kSecond) == "25 h 1 min");
    CHECK(formatDuration(kSecond * 3600 * 17'525) == "730 days 5 h");
    CHECK(formatExactDuration(4'510'237) == "4.510237 ms");
    CHECK(formatWallClock(1765622428262054711) == "2025-12-13 10:40:28.262054711 UTC");
    CHECK(formatBytes(77'266'944) == "73.7 MiB");
    CHECK(formatBandwidth(0.000428) == "428 kB/s");
    CHECK(formatBandwidth(0.0009999) == "1.00 MB/s");
    CHECK(formatCount(-145'065) == "-145,065");
    CHECK(nameRanks(Ranks{0, 1, 2, 3, 7, 8}) == "ranks 0–3, 7, 8");
}

TEST_CASE("Times and sizes and ranks are read as people type them") {
    CHECK(parseDuration("-7 ms") == -7 * kMillisecond);
    CHECK(parseDuration("1.5min") == 90 * kSecond);
    CHECK(parseDuration("250") == 250);
    CHECK(parseByteSize("512M") == 512 << 20);
    CHECK(parseByteSize("1.5GiB") == 3 << 29);
    CHECK(parseRanks("7,0-2") == Ranks{0, 1, 2, 7});
    CHECK_FALSE(parseDuration("soon"));
    CHECK_FALSE(parseByteSize("5Mx"));
    CHECK_FALSE(parseRanks("3-1"));
}

}  // namespace ranklane::testing
