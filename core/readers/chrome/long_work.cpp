#include "core/readers/chrome/long_work.h"

#include <numeric>

namespace ranklane::chrome {
namespace {

constexpr std::int64_t kFewestCovered = 3;
constexpr Nanos kTimesTheUsual = 10;
constexpr Nanos kLongWithoutKin = 500 * kMillisecond;

}  // namespace

void LongWork::finish() {
    for (auto& [lane, held] : held_) finishLane(lane, held);
    held_.clear();
}

void LongWork::finishLane(LaneId lane, std::vector<Slice>& held) {
    std::vector<Nanos> edges;
    std::map<LabelId, Nanos> shortest;
    for (const Slice& slice : held) {
        edges.insert(edges.end(), {slice.start, slice.end});
        shortest[slice.label] = kMaxTime;
    }
    std::ranges::sort(edges);
    const auto edgeAt = [&](Nanos time) {
        return static_cast<std::size_t>(std::ranges::lower_bound(edges, time) - edges.begin());
    };
    std::vector<std::int64_t> startedBy(edges.size() + 1);
    const auto count = [&](const Slice& slice) {
        if (!isOwnWork(slice)) return;
        ++startedBy[edgeAt(slice.start)];
        if (const auto kin = shortest.find(slice.label);
            kin != shortest.end() && slice.duration() > 0)
            kin->second = std::min(kin->second, slice.duration());
    };
    builder_.forEachSlice(lane, count);
    std::ranges::for_each(held, count);
    std::partial_sum(startedBy.begin(), startedBy.end(), startedBy.begin());

    for (Slice slice : held) {
        const bool isUnusual = slice.duration() >= kLongWithoutKin ||
                               slice.duration() / kTimesTheUsual > shortest[slice.label];
        if (isUnusual &&
            startedBy[edgeAt(slice.end)] - startedBy[edgeAt(slice.start)] >= kFewestCovered) {
            const Label label = builder_.labels()[slice.label];
            builder_.notes().add("impossible-duration",
                                 "GPU work had a duration that covers later work of its own "
                                 "stream. It is drawn as a mark, and left out of the statistics.",
                                 label.name.substr(0, 80));
            slice.label = builder_.label(label.name, label.category, label.kind, Form::Mark);
            slice.end = slice.start;
        }
        builder_.addSlice(lane, slice);
    }
}

}  // namespace ranklane::chrome
