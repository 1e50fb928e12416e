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
template <class List, class Key>
void sortIfNeeded(List& items, Key key) {
    if (!std::ranges::is_sorted(items, {}, key)) std::ranges::stable_sort(items, {}, key);
}

}  // namespace ranklane
