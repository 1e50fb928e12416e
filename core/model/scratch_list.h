#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/model/block.h"

namespace ranklane {

/// Producers write a few long sorted runs, one for each thread or kind of event. Merging those
/// costs far less than sorting. It is stable, and O(n log n) whatever the input.
template <class T, class Less>
void sortByMergingRuns(std::vector<T>& items, Less less) {
    std::vector<typename std::vector<T>::iterator> bounds = {items.begin()};
    while (bounds.back() != items.end()) {
        bounds.push_back(std::is_sorted_until(bounds.back(), items.end(), less));
        if (bounds.size() > 8 + items.size() / 8)
            return std::stable_sort(items.begin(), items.end(), less);
    }
    const std::size_t runs = bounds.size() - 1;
    for (std::size_t width = 1; width < runs; width *= 2) {
        for (std::size_t i = 0; i + width < runs; i += 2 * width) {
            const auto middle = bounds[i + width];
            // Only the part in which the two runs overlap has to move.
            std::inplace_merge(std::upper_bound(bounds[i], middle, *middle, less), middle,
                               std::lower_bound(middle, bounds[std::min(i + 2 * width, runs)],
                                                *(middle - 1), less),
                               less);
        }
    }
}

/// Items that are collected in any order and then read once, and that may be more than fits in
/// memory: every 4,096 become a block. Sorting is a merge of those blocks, of which at most 128 are
/// open at a time. Input that is nearly in order takes one pass.
template <class T, class Less>
class ScratchList {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    explicit ScratchList(BlockCache& cache) : cache_(&cache) {}

    void push(const T& item) {
        tail_.push_back(item);
        if (tail_.size() == kChunkItems) seal();
    }
    std::size_t size() const { return chunks_.size() * kChunkItems + tail_.size(); }

    /// These two empty the list. `visit` may add to other lists.
    template <class Visit>
    void drain(Visit&& visit) {
        for (Chunk& chunk : chunks_) {
            for (const T& item : open(chunk)) visit(item);
        }
        for (const T& item : tail_) visit(item);
        *this = ScratchList(*cache_);
    }
    /// Stable.
    template <class Visit>
    void drainSorted(Visit&& visit) {
        if (chunks_.empty()) {
            sortByMergingRuns(tail_, Less());
            return drain(visit);
        }
        if (!tail_.empty()) seal();
        for (std::size_t group = kMostOpen; mostOpenAtOnce() > kMostOpen; group *= kMostOpen) {
            std::vector<Chunk> unmerged = std::exchange(chunks_, {});
            for (std::size_t first = 0; first < unmerged.size(); first += group) {
                merge(unmerged, first, std::min(first + group, unmerged.size()),
                      [this](const T& item) { push(item); });
            }
            if (!tail_.empty()) seal();
        }
        merge(chunks_, 0, chunks_.size(), visit);
        *this = ScratchList(*cache_);
    }

private:
    static constexpr std::size_t kChunkItems = 4096;
    static constexpr std::size_t kMostOpen = 128;

    struct Chunk {
        BlockPointer block;
        T least;
        T greatest;
    };
    /// An item and the index of its chunk, which settles ties.
    using Key = std::pair<T, std::size_t>;
    static bool precedes(const Key& a, const Key& b) {
        return a.second <= b.second ? !Less()(b.first, a.first) : Less()(a.first, b.first);
    }

    void seal() {
        const auto [least, greatest] = std::minmax_element(tail_.begin(), tail_.end(), Less());
        std::string bytes(reinterpret_cast<const char*>(tail_.data()), tail_.size() * sizeof(T));
        chunks_.push_back({cache_->hold(std::make_shared<const ByteBlock>(
                               BlockContent::Type::Scratch, std::move(bytes))),
                           *least, *greatest});
        tail_.clear();
    }

    static std::vector<T> open(Chunk& chunk) {
        const auto content = std::exchange(chunk.block, {})->template as<ByteBlock>();
        std::vector<T> items(content->bytes.size() / sizeof(T));
        std::memcpy(static_cast<void*>(items.data()), content->bytes.data(), content->bytes.size());
        return items;
    }

    /// A chunk is open from its least item to its greatest.
    std::size_t mostOpenAtOnce() const {
        const auto follows = [](const Key& a, const Key& b) { return !precedes(a, b); };
        std::vector<Key> starts;
        std::vector<Key> ends;
        for (std::size_t i = 0; i < chunks_.size(); ++i) {
            starts.emplace_back(chunks_[i].least, i);
            ends.emplace_back(chunks_[i].greatest, i);
        }
        for (std::vector<Key>* keys : {&starts, &ends}) {
            std::stable_sort(keys->begin(), keys->end(),
                             [](const Key& a, const Key& b) { return Less()(a.first, b.first); });
        }
        std::size_t most = 0;
        for (std::size_t started = 0, ended = 0; started < starts.size(); ++started) {
            while (ended < started && follows(starts[started], ends[ended])) ++ended;
            most = std::max(most, started + 1 - ended);
        }
        return most;
    }

    template <class Visit>
    static void merge(std::vector<Chunk>& chunks, std::size_t first, std::size_t last,
                      Visit&& visit) {
        struct Cursor {
            std::vector<T> items;  ///< Empty until the merge reaches the chunk.
            std::size_t next = 0;
        };
        const auto follows = [](const Key& a, const Key& b) { return !precedes(a, b); };
        std::vector<Cursor> cursors(last - first);
        std::vector<Key> heap;
        for (std::size_t i = first; i < last; ++i) heap.emplace_back(chunks[i].least, i);
        std::make_heap(heap.begin(), heap.end(), follows);
        while (!heap.empty()) {
            std::pop_heap(heap.begin(), heap.end(), follows);
            const std::size_t index = heap.back().second;
            heap.pop_back();
            auto& [items, next] = cursors[index - first];
            if (items.empty()) {
                items = open(chunks[index]);
                sortByMergingRuns(items, Less());
            }
            do {
                visit(items[next++]);
            } while (next < items.size() &&
                     (heap.empty() || precedes({items[next], index}, heap.front())));
            if (next == items.size()) {
                items = std::vector<T>();
                continue;
            }
            heap.emplace_back(items[next], index);
            std::push_heap(heap.begin(), heap.end(), follows);
        }
    }

    BlockCache* cache_;
    std::vector<Chunk> chunks_;
    std::vector<T> tail_;
};

/// For a ScratchList of anything with a `time`.
struct EarlierTime {
    bool operator()(const auto& a, const auto& b) const { return a.time < b.time; }
};

}  // namespace ranklane
