#include <random>
#include <thread>

#include "core/model/scratch_list.h"
#include "core/model/trace_builder.h"
#include "tests/support/fixtures.h"

namespace ranklane::testing {
namespace {

BlockPointer holdText(BlockCache& cache, char letter) {
    return cache.hold(
        std::make_shared<const ByteBlock>(BlockContent::Type::Args, std::string(10'000, letter)));
}

}  // namespace

TEST_CASE("The least recently used block leaves memory first and comes back whole") {
    const MemoryBudget budget(0);
    BlockCache& cache = *budget.cache();
    cache.setLimit(25'000);
    const BlockPointer a = holdText(cache, 'a');
    const BlockPointer b = holdText(cache, 'b');
    a->get();
    const BlockPointer c = holdText(cache, 'c');
    CHECK(b->resident() == nullptr);
    CHECK(a->resident() != nullptr);
    CHECK(b->as<ByteBlock>()->bytes == std::string(10'000, 'b'));
    CHECK(c->resident() == nullptr);
    CHECK(cache.heldBytes() <= 25'000);
}

TEST_CASE("A few rows of a log come back from their packing bit for bit") {
    const std::vector<double> odd = {0.1 + 0.2, -0.0, NAN, -INFINITY, 1e300, 3e-9, absentValue()};
    const auto cache = std::make_shared<BlockCache>();
    SeriesWriter writer({.columns = {0, 1}}, *cache);
    const auto placeAt = [](std::size_t i) {
        return i % 2 == 0 ? RowPlace{kMaxTime, kMostSteps, UINT32_MAX}
                          : RowPlace{-kMaxTime, kNoStep, 1};
    };
    const std::array decimal = {8.95, -2.000001, 0.0, 123456789.5, 3e-4, 1.0, 0.1};
    for (std::size_t i = 0; i < odd.size(); ++i)
        writer.add(placeAt(i), std::array{decimal.at(i), odd[i]});
    const SeriesTable table = std::move(writer).finish();
    CHECK(table.chunks.at(0).block == nullptr);
    std::size_t i = 0;
    forEachRow(table, [&](SeriesRow row) {
        CAPTURE(i);
        CHECK(row.time() == placeAt(i).time);
        CHECK(row.step() == placeAt(i).step);
        CHECK(row.line() == placeAt(i).line);
        CHECK(row.value(0) == decimal.at(i));
        CHECK(std::bit_cast<std::uint64_t>(row.value(1)) ==
              std::bit_cast<std::uint64_t>(odd.at(i)));
        ++i;
    });
    CHECK(i == odd.size());
}

TEST_CASE("The slices at a moment are the same whatever was asked before") {
    Json events;
    // Neighbours touch, also across the borders of blocks, but for a gap now and then.
    for (int i = 0; i < 5000; ++i)
        events.push_back(complete("a", "c", 100 + i * 2, i % 7 == 0 ? 1 : 2));
    const TracePointer trace = read(events.dump());
    DetailReader quick(*trace);
    DetailReader plain(*trace);
    std::mt19937 random(3);
    for (Nanos i = 0; i < 21'000; ++i) {
        const Nanos time = (random() % 50 == 0 ? static_cast<Nanos>(random() % 21'000) : i) * 500;
        std::vector<std::uint32_t> found;
        std::vector<std::uint32_t> expected;
        quick.forEachAt(0, 0, time,
                        [&](const PlacedSlice& each) { found.push_back(each.place.index); });
        plain.forEach(0, 0, {time, time},
                      [&](const PlacedSlice& each) { expected.push_back(each.place.index); });
        CAPTURE(time);
        REQUIRE(found == expected);
    }
}

TEST_CASE("Blocks are evicted on one thread while others read them") {
    const TempFolder folder;
    Json events;
    for (int i = 0; i < 7000; ++i)
        events.push_back(complete("a", "c", i * 10, 5, 1, i % 2, {{"n", i}}));
    const auto budget = std::make_shared<MemoryBudget>(1);
    const Job job = loadJob({folder.write("a.json", events.dump())}, {.budget = budget}).job;
    std::atomic<int> wrong = 0;
    std::atomic<int> running = 3;
    std::vector<std::jthread> readers;
    readers.reserve(3);
    for (int i = 0; i < 3; ++i) {
        readers.emplace_back([&] {
            for (std::uint32_t round = 0; round < 40; ++round) {
                DetailReader detail(job.trace(0));
                const std::uint32_t index = round * 997 % 3500;
                const Slice slice = detail.at({0, 0, index}).value().slice;
                wrong += slice.start != Nanos{index} * 20 * kMicrosecond ||
                                 Json::parse(detail.args(slice.args))["n"] != 2 * index
                             ? 1
                             : 0;
            }
            --running;
        });
    }
    for (std::size_t turn = 0; running > 0; ++turn) {
        budget->setBytes(turn % 2 << 30);
        std::this_thread::yield();
    }
    CHECK(wrong == 0);
}

TEST_CASE("A list larger than its budget is sorted stably") {
    struct Item {
        Nanos time;
        std::int64_t order;
    };
    // The larger count opens more chunks at once than one pass may.
    const int count = GENERATE(10, 4096, 20'000, 600'000);
    const MemoryBudget budget(1 << 20);
    ScratchList<Item, EarlierTime> list(*budget.cache());
    std::mt19937 random(5);
    for (int i = 0; i < count; ++i) list.push({static_cast<Nanos>(random() % 1000), i});
    CHECK(budget.cache()->heldBytes() <= 1 << 20);

    Item last{-1, 0};
    int inOrder = 0;
    list.drainSorted([&](const Item& item) {
        inOrder += std::pair(last.time, last.order) < std::pair(item.time, item.order) ? 1 : 0;
        last = item;
    });
    CHECK(inOrder == count);
    CHECK(list.size() == 0);
}

TEST_CASE("A file larger than the budget is read within it") {
    const MemoryBudget budget(400'000);
    TraceBuilder builder("large", budget.cache());
    const LaneId lane = builder.addLane({.process = builder.addProcess({})});
    const LabelId label = builder.label("a", "c", Kind::Other);
    std::size_t most = 0;
    for (Nanos i = 100'000; i > 0; --i) {
        builder.addSlice(lane, {10 * i, 10 * i + 5, label});
        most = std::max(most, budget.cache()->heldBytes());
    }
    SpareCores cores(0);
    const TracePointer trace = builder.finish(cores);
    DetailReader detail(*trace);
    Nanos expected = 20'480;
    detail.forEach(lane, 0, {20'483, 900'000}, [&](const PlacedSlice& each) {
        expected += each.slice.start == expected ? 10 : 0;
        most = std::max(most, budget.cache()->heldBytes());
    });
    CHECK(expected == 900'010);
    CHECK(most <= 400'000);
}

TEST_CASE("A counter's coarse runs have the peak of their samples") {
    TraceBuilder builder("counter");
    const std::uint32_t counter = builder.addCounter({.process = builder.addProcess({})});
    const auto valueAt = [](Nanos time) { return static_cast<double>(time * 7919 % 10'007); };
    for (Nanos time = 1; time <= 10'000; ++time) builder.addSample(counter, {time, valueAt(time)});
    SpareCores cores(0);
    const TracePointer trace = builder.finish(cores);
    CHECK(samplesOf(*trace, counter).size() == 10'000);

    Nanos next = 1;
    DetailReader(*trace).forEachSample(counter, TimeRange::all(), 1000, [&](const SampleRun& run) {
        double peak = 0;
        CHECK(run.start == next);
        CHECK(run.end > run.start);
        for (; next <= run.end; ++next) peak = std::max(peak, valueAt(next));
        CHECK(run.peak == peak);
        CHECK(run.last == valueAt(run.end));
    });
    CHECK(next == 10'001);
}

TEST_CASE("Equal member lists are one list") {
    const RankList first(Ranks{4, 2, 9});
    CHECK(RankList(Ranks{4, 2, 9}).identity() == first.identity());
    CHECK(RankList(Ranks{2, 4, 9}).identity() != first.identity());
    CHECK(first.contains(2));
    CHECK(!first.contains(3));
}

}  // namespace ranklane::testing
