#include "core/base/string_pool.h"

#include <algorithm>

namespace ranklane {

std::uint32_t& StringPool::slotOf(std::string_view text) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = std::hash<std::string_view>{}(text)&mask;
    while (slots_[at] != 0 && (*this)[slots_[at] - 1] != text) at = (at + 1) & mask;
    return slots_[at];
}

std::uint32_t StringPool::intern(std::string_view text) {
    std::uint32_t& slot = slotOf(text);
    if (slot != 0) return slot - 1;
    text_.append(text);
    offsets_.push_back(text_.size());
    slot = size();
    if (std::size_t{size()} * 3 > slots_.size()) {
        slots_.assign(slots_.size() * 2, 0);
        for (std::uint32_t id = 0; id < size(); ++id) slotOf((*this)[id]) = id + 1;
    }
    return size() - 1;
}

void StringPool::clear() {
    text_.clear();
    offsets_.resize(1);
    std::ranges::fill(slots_, 0);
}

}  // namespace ranklane
