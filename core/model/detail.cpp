#include "core/model/detail.h"

namespace ranklane {

std::size_t Detail::memoryBytes() const {
    constexpr std::size_t kPerBlock = sizeof(Block) + 128;  // With the closure that reads it.
    std::size_t bytes = sizeof(*this) + (args.size() + flows.size()) * kPerBlock;
    for (const Label& label : *labels)
        bytes += sizeof(Label) + label.name.size() + label.category.size();
    for (const std::vector<Row>& rows : lanes) {
        for (const Row& row : rows)
            bytes += sizeof(Row) + row.outline.memoryBytes() + row.blocks.size() * kPerBlock;
    }
    for (const CounterSeries& series : counters)
        bytes += series.outline.size() * sizeof(SampleRun) + series.blocks.size() * kPerBlock;
    return bytes;
}

}  // namespace ranklane
