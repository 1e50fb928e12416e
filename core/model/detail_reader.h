#pragma once

#include <array>

#include "core/model/trace.h"

namespace ranklane {

/// Reads one trace's detail, block by block. It holds the last block of each of a few dozen rows,
/// so that nearby reads are cheap under any memory budget. For one thread.
class DetailReader {
public:
    /// Gives a block's content, or null for one that is to be passed over.
    using Source = std::function<ContentPointer(const BlockPointer&)>;

    /// Waits for the disk. Any read then throws ReadError at a block that is damaged.
    explicit DetailReader(const Trace& trace) : DetailReader(trace.detail->as<Detail>()) {}
    /// With a `source`, as the window's thread needs, reads leave out what it does not give.
    explicit DetailReader(DetailPointer detail, Source source = {})
        : detail_(std::move(detail)), source_(std::move(source)), args_(detail_->args) {}

    const Detail& detail() const { return *detail_; }
    const Label& label(LabelId id) const { return (*detail_->labels)[id]; }
    const Label& label(const Slice& slice) const { return label(slice.label); }
    std::uint32_t rowCount(LaneId lane) const {
        return static_cast<std::uint32_t>(detail_->lanes[lane].size());
    }
    const Row& row(LaneId lane, std::uint32_t index) const { return detail_->lanes[lane][index]; }

    /// Empty past the row's end.
    std::optional<PlacedSlice> at(SlicePlace place);
    /// The slice under `time`, else the nearest one within `tolerance`.
    std::optional<PlacedSlice> nearest(LaneId lane, std::uint32_t row, Nanos time, Nanos tolerance);

    /// Calls `visit(PlacedSlice)` in order for the slices of a row that share a moment with
    /// `range`. If it returns a bool, false stops the walk.
    template <class Visit>
    void forEach(LaneId lane, std::uint32_t index, TimeRange range, Visit&& visit) {
        const auto [firstBlock, lastBlock] = blocksTouching(row(lane, index), range);
        for (std::size_t b = firstBlock; b < lastBlock; ++b) {
            const auto block = slices(lane, index, b);
            if (!block) continue;
            const Slice* const base = block->tree.slices().data();
            for (const Slice& slice : block->tree.overlapping(range)) {
                const std::size_t inRow =
                    b * Row::kBlockSize + static_cast<std::size_t>(&slice - base);
                const PlacedSlice placed{{lane, index, static_cast<std::uint32_t>(inRow)}, slice};
                if constexpr (std::is_void_v<decltype(visit(placed))>) {
                    visit(placed);
                } else if (!visit(placed)) {
                    return;
                }
            }
        }
    }

    /// Like `forEach` at one moment, and far cheaper where that is near the last one asked of the
    /// row. `visit` must not read slices itself.
    template <class Visit>
    void forEachAt(LaneId lane, std::uint32_t index, Nanos time, Visit&& visit) {
        const std::optional<Near> near = findNear(lane, index, time);
        if (!near) return forEach(lane, index, {time, time}, visit);
        std::uint32_t place = near->first;
        for (const Slice& slice : near->slices) visit(PlacedSlice{{lane, index, place++}, slice});
    }

    /// As IntervalTree::visit. It reads only blocks that are too wide for the grain;
    /// `onMissing(Run)` stands in for those that the source withholds.
    template <class OnSlice, class OnRun, class OnMissing>
    void visit(LaneId lane, std::uint32_t index, const RunQuery& query, OnSlice&& onSlice,
               OnRun&& onRun, OnMissing&& onMissing) {
        const RunTree& outline = row(lane, index).outline;
        const auto onPart = [&](std::size_t part) {
            if (const auto block = slices(lane, index, part / Row::kPartsInBlock))
                block->tree.visitPart(part % Row::kPartsInBlock, query, onSlice, onRun);
            else
                onMissing(outline.leaves()[part]);
        };
        outline.visit(query, onPart, onRun);
    }

    /// Calls `visit` in order for a counter's samples in `range`, and for the one before. Runs no
    /// longer than `grain` come whole, with no block read.
    void forEachSample(std::uint32_t counter, TimeRange range, Nanos grain,
                       const std::function<void(const SampleRun&)>& visit);

    /// In the order of the file, from the batches for which `wanted(FlowBatch)` holds.
    template <class Wanted, class Visit>
    void forEachFlowPoint(Wanted&& wanted, Visit&& visit) {
        for (const FlowBatch& batch : detail_->flows) {
            const auto block = wanted(batch) ? fetch<FlowBlock>(batch.block) : nullptr;
            if (block) std::ranges::for_each(block->points(), std::ref(visit));
        }
    }

    /// Empty for kNone. Valid until the next call. It waits for the disk, whatever the source.
    std::string_view args(ArgsId id) { return args_.text(id); }

private:
    struct Recent {
        const Block* block = nullptr;
        std::shared_ptr<const SliceBlock> content;
        std::uint32_t number = 0;  ///< Of the block in its row.
        std::uint32_t cursor = 0;  ///< Where `findNear` last ended in it.
    };
    struct Near {
        std::uint32_t first = 0;
        std::span<const Slice> slices;
    };

    Recent& recentOf(LaneId lane, std::uint32_t index, std::size_t block) {
        // Neighbouring blocks get two places, since work at their border needs both in turn.
        return recent_[(2 * (std::size_t{lane} * 23 + index) + block % 2) % recent_.size()];
    }
    /// The slices at `time`, if they lie in one block that is at hand.
    std::optional<Near> findNear(LaneId lane, std::uint32_t index, Nanos time);
    template <class Content>
    std::shared_ptr<const Content> fetch(const BlockPointer& block) const {
        return std::static_pointer_cast<const Content>(source_ ? source_(block) : block->get());
    }
    std::shared_ptr<const SliceBlock> slices(LaneId lane, std::uint32_t index, std::size_t block);
    static std::pair<std::size_t, std::size_t> blocksTouching(const Row& row, TimeRange range);

    DetailPointer detail_;
    Source source_;
    ArgsReader args_;
    std::array<Recent, 128> recent_;
};

/// Calls `visit(PlacedSlice)` for a lane's finished spans of `kinds` that touch `range`, as
/// recorded.
template <class Visit>
void forEachSpan(DetailReader& detail, LaneId lane, KindMask kinds, TimeRange range, Visit visit) {
    for (std::uint32_t row = 0; row < detail.rowCount(lane); ++row) {
        if ((detail.row(lane, row).outline.kinds() & kinds) == 0) continue;
        detail.forEach(lane, row, range, [&](const PlacedSlice& each) {
            const Label& label = detail.label(each.slice);
            if ((maskOf(label.kind) & kinds) != 0 && label.form == Form::Span &&
                !each.slice.unfinished())
                visit(each);
        });
    }
}

}  // namespace ranklane
