#pragma once

#include <algorithm>
#include <vector>

namespace ranklane {

template <class T>
void sortUnique(std::vector<T>& items) {
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
}

/// A stable sort for items that are mostly in order already, which then stay where they are.
template <class T, class Key>
void sortIfNeeded(std::vector<T>& items, Key key) {
    if (!std::ranges::is_sorted(items, {}, key)) std::ranges::stable_sort(items, {}, key);
}

}  // namespace ranklane
