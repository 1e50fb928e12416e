#pragma once

#include "core/model/block.h"
#include "core/model/interval_tree.h"

namespace ranklane {

using Labels = std::shared_ptr<const std::vector<Label>>;

struct SliceBlock final : BlockContent {
    SliceBlock(std::vector<Slice> slices, Labels all)
        : labels(std::move(all)), tree(std::move(slices), *labels) {}
    Type type() const override { return Type::Slices; }
    std::size_t memoryBytes() const override { return tree.memoryBytes(); }

    Labels labels;  ///< The tree is built again from these when the block comes back.
    IntervalTree tree;
};

/// One row of a lane: an interval tree whose lower part is cut into blocks. The outline above them
/// takes a fifth of a byte a slice, and draws the row until 256 slices are wider than a few pixels.
struct Row {
    static constexpr std::size_t kPartsInBlock = 8;
    static constexpr std::size_t kBlockSize = kPartsInBlock * IntervalTree::kPartSize;

    /// Whether each slice lies inside one of the row above. False for overflow rows.
    bool nested = false;
    std::uint32_t size = 0;
    RunTree outline;                   ///< Its leaves are the parts of the blocks' trees.
    std::vector<BlockPointer> blocks;  ///< SliceBlocks, all full but the last.
};

/// Takes slices in order of both start and end.
class RowBuilder {
public:
    RowBuilder(BlockCache& cache, Labels labels) : cache_(&cache), labels_(std::move(labels)) {}

    void add(const Slice& slice) {
        tail_.push_back(slice);
        lastEnd_ = slice.end;
        if (tail_.size() == Row::kBlockSize) seal();
    }
    Nanos lastEnd() const { return lastEnd_; }
    Row finish(bool nested);

private:
    void seal();

    BlockCache* cache_;
    Labels labels_;
    Row row_;
    std::vector<Run> parts_;
    std::vector<Slice> tail_;
    Nanos lastEnd_ = -kOpenEnd;
};

}  // namespace ranklane
