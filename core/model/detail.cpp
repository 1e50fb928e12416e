#include "core/model/detail.h"

namespace ranklane {
namespace {

constexpr std::size_t kPeakFanOut = 32;

template <class Value>
std::vector<double> blockPeaks(std::size_t count, Value value) {
    std::vector<double> peaks(count / kPeakFanOut);
    for (std::size_t i = 0; i < peaks.size() * kPeakFanOut; ++i) {
        double& peak = peaks[i / kPeakFanOut];
        peak = i % kPeakFanOut == 0 ? value(i) : std::max(peak, value(i));
    }
    return peaks;
}

}  // namespace

CounterSeries::CounterSeries(std::vector<CounterSample> samples) : samples_(std::move(samples)) {
    if (samples_.empty()) return;
    if (!std::ranges::is_sorted(samples_, {}, &CounterSample::time)) {
        std::ranges::stable_sort(samples_, {}, &CounterSample::time);
    }
    const auto [low, high] = std::ranges::minmax_element(samples_, {}, &CounterSample::value);
    lowest_ = low->value;
    highest_ = high->value;
    peaks_.push_back(blockPeaks(samples_.size(), [&](std::size_t i) { return samples_[i].value; }));
    while (peaks_.back().size() >= kPeakFanOut) {
        const std::vector<double>& below = peaks_.back();
        peaks_.push_back(blockPeaks(below.size(), [&](std::size_t i) { return below[i]; }));
    }
}

std::size_t CounterSeries::countUpTo(Nanos time) const {
    return static_cast<std::size_t>(
        std::ranges::upper_bound(samples_, time, {}, &CounterSample::time) - samples_.begin());
}

double CounterSeries::peak(std::size_t first, std::size_t last) const {
    double best = samples_[first].value;
    for (std::size_t level = 0; first < last; ++level) {
        const auto take = [&](std::size_t i) {
            best = std::max(best, level == 0 ? samples_[i].value : peaks_[level - 1][i]);
        };
        while (first < last && first % kPeakFanOut != 0) take(first++);
        while (first < last && last % kPeakFanOut != 0) take(--last);
        first /= kPeakFanOut;
        last /= kPeakFanOut;
    }
    return best;
}

std::size_t Detail::memoryBytes() const {
    std::size_t bytes = args.memoryBytes() + flows.size() * sizeof(FlowPoint);
    for (const Label& label : labels)
        bytes += sizeof(Label) + label.name.size() + label.category.size();
    for (const auto& rows : lanes) {
        for (const Row& each : rows) bytes += each.tree.memoryBytes();
    }
    for (const CounterSeries& series : counters) bytes += series.samples().size_bytes();
    return bytes;
}

}  // namespace ranklane
