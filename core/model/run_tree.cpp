#include "core/model/run_tree.h"

namespace ranklane {

RunTree::RunTree(std::vector<Run> leaves) {
    if (leaves.empty()) return;
    leaves.shrink_to_fit();
    levels_.push_back(std::move(leaves));
    while (levels_.back().size() > 1) {
        const std::vector<Run>& below = levels_.back();
        std::vector<Run> above;
        above.reserve((below.size() + kFanOut - 1) / kFanOut);
        for (std::size_t i = 0; i < below.size(); ++i) {
            if (i % kFanOut == 0)
                above.push_back(below[i]);
            else
                above.back().extend(below[i]);
        }
        levels_.push_back(std::move(above));
    }
}

std::size_t RunTree::memoryBytes() const {
    std::size_t bytes = 0;
    for (const std::vector<Run>& each : levels_)
        bytes += sizeof(std::vector<Run>) + each.size() * sizeof(Run);
    return bytes;
}

}  // namespace ranklane
