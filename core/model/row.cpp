#include "core/model/row.h"

#include "core/base/errors.h"

namespace ranklane {

void RowBuilder::seal() {
    if (tail_.size() >= kNone - row_.size) throw ReadError("a lane holds over 4 billion events");
    // A copy is sized exactly, and slices are most of a trace's memory.
    const auto block = std::make_shared<const SliceBlock>(tail_, labels_);
    parts_.insert(parts_.end(), block->tree.parts().begin(), block->tree.parts().end());
    row_.size += static_cast<std::uint32_t>(tail_.size());
    row_.blocks.push_back(cache_->hold(block));
    tail_.clear();
}

Row RowBuilder::finish(bool nested) {
    if (!tail_.empty()) seal();
    tail_ = std::vector<Slice>();
    row_.nested = nested;
    row_.outline = RunTree(std::move(parts_));
    return std::move(row_);
}

}  // namespace ranklane
