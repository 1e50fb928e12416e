#include "core/model/detail_reader.h"

namespace ranklane {

std::shared_ptr<const SliceBlock> DetailReader::slices(LaneId lane, std::uint32_t index,
                                                       std::size_t block) {
    const BlockPointer& wanted = row(lane, index).blocks[block];
    Recent& recent = recentOf(lane, index, block);
    if (recent.block != wanted.get()) {
        std::shared_ptr<const SliceBlock> content = fetch<SliceBlock>(wanted);
        recent = {content ? wanted.get() : nullptr, std::move(content),
                  static_cast<std::uint32_t>(block)};
    }
    return recent.content;
}

std::optional<DetailReader::Near> DetailReader::findNear(LaneId lane, std::uint32_t index,
                                                         Nanos time) {
    const Row& own = row(lane, index);
    const std::span<const Run> parts = own.outline.leaves();
    if (parts.empty() || time < parts.front().start || time > parts.back().end) return Near();
    for (const std::size_t parity : {0, 1}) {
        Recent& recent = recentOf(lane, index, parity);
        if (recent.number >= own.blocks.size() || recent.block != own.blocks[recent.number].get())
            continue;
        const std::span<const Slice> all = recent.content->tree.slices();
        const std::size_t firstPart = recent.number * Row::kPartsInBlock;
        if ((firstPart > 0 && parts[firstPart - 1].end >= time) ||
            (firstPart + Row::kPartsInBlock < parts.size() &&
             parts[firstPart + Row::kPartsInBlock].start <= time))
            continue;
        const auto isBefore = [&](const Slice& slice) { return slice.end < time; };
        constexpr std::size_t kReach = 8;
        std::span<const Slice> searched = all.subspan(recent.cursor);
        if (recent.cursor > 0 && !isBefore(all[recent.cursor - 1]))
            searched = all.first(recent.cursor);
        else if (searched.size() > kReach && !isBefore(searched[kReach]))
            searched = searched.first(kReach);
        const Slice* const first =
            std::to_address(std::ranges::partition_point(searched, isBefore));
        const Slice* const last = std::find_if(
            first, all.data() + all.size(), [&](const Slice& slice) { return slice.start > time; });
        recent.cursor = static_cast<std::uint32_t>(first - all.data());
        return Near{static_cast<std::uint32_t>(recent.number * Row::kBlockSize + recent.cursor),
                    {first, last}};
    }
    return std::nullopt;
}

std::pair<std::size_t, std::size_t> DetailReader::blocksTouching(const Row& row, TimeRange range) {
    const std::span<const Run> parts = row.outline.leaves();
    const auto first = std::ranges::partition_point(
        parts, [&](const Run& part) { return part.end < range.start; });
    const auto last = std::partition_point(
        first, parts.end(), [&](const Run& part) { return part.start <= range.end; });
    if (first == last) return {};
    return {static_cast<std::size_t>(first - parts.begin()) / Row::kPartsInBlock,
            static_cast<std::size_t>(last - 1 - parts.begin()) / Row::kPartsInBlock + 1};
}

std::optional<PlacedSlice> DetailReader::at(SlicePlace place) {
    if (place.index >= row(place.lane, place.row).size) return std::nullopt;
    const auto block = slices(place.lane, place.row, place.index / Row::kBlockSize);
    if (!block) return std::nullopt;
    return PlacedSlice{place, block->tree.slices()[place.index % Row::kBlockSize]};
}

std::optional<PlacedSlice> DetailReader::nearest(LaneId lane, std::uint32_t index, Nanos time,
                                                 Nanos tolerance) {
    const std::span<const Run> parts = row(lane, index).outline.leaves();
    if (parts.empty()) return std::nullopt;
    auto part = std::ranges::upper_bound(parts, time, {}, &Run::start);
    if (part == parts.end() || (part != parts.begin() && time - part[-1].end <= part->start - time))
        --part;
    if (std::max(part->start - time, time - part->end) > tolerance) return std::nullopt;
    const auto number = static_cast<std::size_t>(part - parts.begin()) / Row::kPartsInBlock;
    const auto block = slices(lane, index, number);
    const auto found = block ? block->tree.nearest(time, tolerance) : std::nullopt;
    if (!found) return std::nullopt;
    return at({lane, index, static_cast<std::uint32_t>(number * Row::kBlockSize + *found)});
}

void DetailReader::forEachSample(std::uint32_t counter, TimeRange range, Nanos grain,
                                 const std::function<void(const SampleRun&)>& visit) {
    const CounterSeries& series = detail_->counters[counter];
    const std::vector<SampleRun>& runs = series.outline;
    auto run = std::ranges::lower_bound(runs, range.start, {}, &SampleRun::start);
    if (run != runs.begin()) --run;
    std::shared_ptr<const SampleBlock> block;
    std::size_t fetched = SIZE_MAX;
    for (; run != runs.end() && run->start <= range.end; ++run) {
        if (run->end < range.start) {
            visit({run->end, run->end, run->last, run->last});
            continue;
        }
        const auto number = static_cast<std::size_t>(run - runs.begin());
        const bool whole = run->end - run->start <= grain;
        if (!whole && fetched != number / CounterSeries::kRunsInBlock) {
            fetched = number / CounterSeries::kRunsInBlock;
            block = fetch<SampleBlock>(series.blocks[fetched]);
        }
        if (whole || !block) {
            visit(*run);
            continue;
        }
        std::span<const CounterSample> samples =
            std::span(block->points)
                .subspan(number % CounterSeries::kRunsInBlock * CounterSeries::kRunSize);
        samples = samples.first(std::min(samples.size(), CounterSeries::kRunSize));
        auto sample = std::ranges::lower_bound(samples, range.start, {}, &CounterSample::time);
        if (sample != samples.begin()) --sample;
        for (; sample != samples.end() && sample->time <= range.end; ++sample)
            visit({sample->time, sample->time, sample->value, sample->value});
    }
}

}  // namespace ranklane
