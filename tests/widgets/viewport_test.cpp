#include "tests/support/window_fixture.h"

namespace ranklane::testing {

constexpr Nanos kEpoch = 1'765'622'428'262'054'711;

TEST_CASE("Single nanoseconds keep their own pixels at epoch times") {
    const TimeScale scale({kEpoch, kEpoch + 10}, kEpoch - 86'400 * kSecond, 1000);
    CHECK(scale.columnOf(kEpoch + 3) == Approx(300));
    CHECK(scale.timeAt(700) == kEpoch + 7);
}

TEST_CASE("A pan moves the picture by whole columns") {
    const TimeRange range{kEpoch + 12'345, kEpoch + 12'345 + 7'777'777};
    const double moved =
        TimeScale(range, kEpoch, 1000).columnOf(kEpoch + 4'000'000) -
        TimeScale(range.shifted(123'457), kEpoch, 1000).columnOf(kEpoch + 4'000'000);
    CHECK(moved == Approx(std::round(moved)).margin(1e-6));
}

TEST_CASE("Zooming keeps the time under the pointer and never gets stuck") {
    CHECK(zoomed({1000, 2000}, 0.25, 0.5) == TimeRange{1125, 1625});
    CHECK(zoomed({0, 12}, 0.5, 0.01).length() == kShortestRange);
    CHECK(zoomed({0, 10}, 0.5, 1.01).length() == 11);
    CHECK(panned({0, 10}, -0.01) == TimeRange{-1, 9});
    CHECK(keptNear({90, 130}, {0, 100}) == TimeRange{60, 100});
    CHECK(keptNear({-500, 500}, {0, 100}) == TimeRange{0, 100});
}

TEST_CASE("Ruler labels are round and exact") {
    const auto labels = [](Nanos from, Nanos to) {
        Strings all;
        for (const Tick& tick : rulerTicks({kEpoch + from, kEpoch + to}, kEpoch, 400, 7))
            all.push_back(tick.label);
        return all;
    };
    CHECK(labels(193'500'000, 197'000'000) == Strings{"194 ms", "195 ms", "196 ms", "197 ms"});
    CHECK(labels(5 * kSecond + 1, 5 * kSecond + 11) == Strings{"5.000000005 s", "5.00000001 s"});
    CHECK(labels(0, 7000 * kSecond) == Strings{"0", "30 min", "1 h", "1 h 30 min"});
    CHECK(labels(0, 86'400 * kSecond) == Strings{"0", "6 h", "12 h", "18 h", "24 h"});
    CHECK(labels(0, kSecond * 86'400 * 700) == Strings{"0", "200 days", "400 days", "600 days"});
    CHECK(rulerTicks({-kMaxTime, kMaxTime}, -kMaxTime, 400, 7).size() == 5);
}

}  // namespace ranklane::testing
