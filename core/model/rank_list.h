#pragma once

#include <memory>
#include <vector>

namespace ranklane {

/// The members of a process group, in group order. Immutable. Each of a job's 16,384 files repeats
/// the same list, so equal lists share one copy, and compare in O(1).
class RankList {
public:
    RankList() = default;
    explicit RankList(std::vector<int> ranks);

    const std::vector<int>& all() const;
    auto begin() const { return all().begin(); }
    auto end() const { return all().end(); }
    std::size_t size() const { return all().size(); }
    bool empty() const { return !shared_; }
    int operator[](std::size_t index) const { return all()[index]; }
    /// O(log n) for a sorted list, as nearly all are.
    bool contains(int rank) const;

    /// Equal for equal lists while one of them lives. For keys; its order means nothing.
    const void* identity() const { return shared_.get(); }
    bool operator==(const RankList&) const = default;

private:
    struct Shared;
    std::shared_ptr<const Shared> shared_;
};

}  // namespace ranklane
