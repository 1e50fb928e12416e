#pragma once

#include <algorithm>
#include <vector>

namespace ranklane {

template <class T>
void sortUnique(std::vector<T>& items) {
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace ranklane
