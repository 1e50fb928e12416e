#include "core/model/trace_builder.h"
#include "tests/support/fixtures.h"

namespace ranklane::testing {
namespace {

const std::vector<Label> kLabels = {
    {"a", "", Kind::Compute}, {"b", "", Kind::Communication}, {"c", "", Kind::GpuAnnotation}};

std::vector<Slice> randomRow(std::mt19937& random, std::size_t count) {
    std::vector<Slice> slices;
    Nanos time = 1'700'000'000 * kSecond;
    while (slices.size() < count) {
        const Nanos start = time + (random() % 3 == 0 ? 0 : random() % 50);
        time = start + (random() % 3 == 0 ? 0 : random() % (random() % 40 == 0 ? 5000 : 30));
        slices.push_back({start, time, random() % 20 == 0 ? 1U : 0U});
    }
    return slices;
}

}  // namespace

TEST_CASE("The interval tree agrees with a scan of all slices") {
    const std::size_t count = GENERATE(1, 15, 16, 17, 64, 65, 1000, 5000);
    std::mt19937 random(static_cast<unsigned>(count));
    const std::vector<Slice> slices = randomRow(random, count);
    const IntervalTree tree(slices, kLabels);
    const Nanos span = slices.back().end - slices.front().start + 200;
    for (int query = 0; query < 100; ++query) {
        const Nanos from = slices.front().start - 100 + random() % span;
        const TimeRange range{
            from, from + static_cast<Nanos>(random() % 2 == 0 ? random() % 40 : random() % span)};
        std::vector<Slice> expected;
        std::ranges::copy_if(slices, std::back_inserter(expected),
                             [&](const Slice& slice) { return slice.range().touches(range); });
        REQUIRE(std::ranges::equal(tree.overlapping(range), expected));

        const auto distance = [&](const Slice& slice) {
            return std::max({Nanos{0}, slice.start - from, from - slice.end});
        };
        const Nanos least = distance(std::ranges::min(slices, {}, distance));
        const auto nearest = tree.nearest(from, 10);
        REQUIRE(nearest.has_value() == (least <= 10));
        if (nearest) REQUIRE(distance(slices[*nearest]) == least);

        // Whatever the grain, runs and slices together hold each wanted slice's time exactly once.
        const Nanos grain = random() % 3000;
        TimeRange covered;
        Nanos busy = 0;
        tree.visit(
            {range, grain, maskOf(Kind::Compute)},
            [&](const Slice& slice) {
                covered.include(slice.range());
                busy += slice.label == 0 ? slice.duration() : 0;
            },
            [&](const Run& run) {
                REQUIRE(run.end - run.start <= grain);
                covered.include({run.start, run.end});
                busy += run.busy;
            });
        Nanos expectedBusy = 0;
        for (const Slice& slice : slices) {
            const bool inside = slice.start >= covered.start && slice.end <= covered.end;
            if (slice.label == 0 && slice.range().touches(range)) REQUIRE(inside);
            expectedBusy += inside && slice.label == 0 ? slice.duration() : 0;
        }
        REQUIRE(busy == expectedBusy);
    }
}

TEST_CASE("Visiting a row costs by the column and not by the slice") {
    std::vector<Slice> slices(400'000);
    for (std::size_t i = 0; i < slices.size(); ++i)
        slices[i] = {10 * static_cast<Nanos>(i), 10 * static_cast<Nanos>(i) + 7};
    const IntervalTree tree(slices, kLabels);
    int calls = 0;
    tree.visit(
        {TimeRange::all(), slices.back().end / 1000, kAllKinds}, [&](const Slice&) { ++calls; },
        [&](const Run&) { ++calls; });
    CHECK(calls >= 1000);
    CHECK(calls <= 4000);
}

TEST_CASE("Row packing keeps every slice in rows that hardly overlap") {
    std::mt19937 random(GENERATE(1U, 2U, 3U, 4U));
    std::vector<Slice> slices;
    for (ArgsId i = 0; i < 600; ++i) {
        const Nanos start = random() % 3000;
        slices.push_back({start, start + static_cast<Nanos>(random() % 4 == 0 ? 0 : random() % 200),
                          static_cast<LabelId>(random() % 3), i});
    }
    TraceBuilder builder("random");
    const LaneId lane = builder.addLane({.process = builder.addProcess({})});
    for (const Label& label : kLabels) builder.label(label.name, "", label.kind);
    for (const Slice& slice : slices) builder.addSlice(lane, slice);
    SpareCores cores;
    DetailReader detail(*builder.finish(cores));
    const auto slicesIn = [&](std::uint32_t row) {
        std::vector<Slice> all;
        detail.forEach(lane, row, TimeRange::all(),
                       [&](const PlacedSlice& each) { all.push_back(each.slice); });
        return all;
    };
    std::vector<Slice> kept;
    bool inAnnotations = false;
    for (std::uint32_t r = 0; r < detail.rowCount(lane); ++r) {
        Nanos lastEnd = 0;
        for (const Slice& slice : slicesIn(r)) {
            REQUIRE(
                (slice.end >= lastEnd && 10 * (lastEnd - slice.start) <= slice.end - slice.start));
            lastEnd = slice.end;
            inAnnotations = inAnnotations || slice.label == 2;
            REQUIRE(inAnnotations == (slice.label == 2));
            if (detail.row(lane, r).nested) {
                REQUIRE(std::ranges::any_of(slicesIn(r - 1), [&](const Slice& parent) {
                    return parent.start <= slice.start && slice.end <= parent.end;
                }));
            }
            kept.push_back(slice);
        }
    }
    std::ranges::sort(kept, {}, &Slice::args);
    CHECK(kept == slices);
}

}  // namespace ranklane::testing
