#include "core/model/rank_list.h"

#include <algorithm>
#include <mutex>
#include <string_view>
#include <unordered_map>

namespace ranklane {

struct RankList::Shared {
    std::vector<int> ranks;
    bool sorted = false;
};

RankList::RankList(std::vector<int> ranks) {
    if (ranks.empty()) return;
    static std::mutex mutex;
    static std::unordered_multimap<std::size_t, std::weak_ptr<const Shared>> living;
    static std::size_t sweepAt = 1024;

    const std::size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(ranks.data()), ranks.size() * sizeof(int)});
    const std::scoped_lock lock(mutex);
    for (auto [each, last] = living.equal_range(hash); each != last; ++each) {
        shared_ = each->second.lock();
        if (shared_ && shared_->ranks == ranks) return;
    }
    if (living.size() >= sweepAt) {
        std::erase_if(living, [](const auto& entry) { return entry.second.expired(); });
        sweepAt = 2 * living.size() + 1024;
    }
    ranks.shrink_to_fit();
    const bool sorted = std::ranges::is_sorted(ranks);
    shared_ = std::make_shared<const Shared>(Shared{std::move(ranks), sorted});
    living.emplace(hash, shared_);
}

const std::vector<int>& RankList::all() const {
    static const std::vector<int> kNobody;
    return shared_ ? shared_->ranks : kNobody;
}

bool RankList::contains(int rank) const {
    return shared_ && (shared_->sorted ? std::ranges::binary_search(all(), rank)
                                       : std::ranges::find(all(), rank) != end());
}

}  // namespace ranklane
