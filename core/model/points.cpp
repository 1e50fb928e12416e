#include "core/model/points.h"

namespace ranklane {

void FlowsBuilder::add(const FlowPoint& point) {
    if (tail_.empty()) batches_.emplace_back();
    FlowBatch& batch = batches_.back();
    batch.times.include(point.time);
    batch.lowestId = std::min(batch.lowestId, point.id);
    batch.highestId = std::max(batch.highestId, point.id);
    tail_.push_back(point);
    if (tail_.size() == FlowBatch::kSize) seal();
}

void FlowsBuilder::seal() {
    batches_.back().block = cache_.hold(std::make_shared<const FlowBlock>(tail_));
    tail_.clear();
}

std::vector<FlowBatch> FlowsBuilder::finish() {
    if (!tail_.empty()) seal();
    return std::move(batches_);
}

void CounterBuilder::add(CounterSample sample) {
    const auto [time, value] = sample;
    series_.lowest = series_.size == 0 ? value : std::min(series_.lowest, value);
    series_.highest = series_.size == 0 ? value : std::max(series_.highest, value);
    if (series_.size++ % CounterSeries::kRunSize == 0)
        series_.outline.push_back({time, time, value, value});
    SampleRun& run = series_.outline.back();
    run = {run.start, time, std::max(run.peak, value), value};
    tail_.push_back(sample);
    if (tail_.size() == CounterSeries::kBlockSize) seal();
}

void CounterBuilder::seal() {
    series_.blocks.push_back(cache_.hold(std::make_shared<const SampleBlock>(tail_)));
    tail_.clear();
}

CounterSeries CounterBuilder::finish() {
    if (!tail_.empty()) seal();
    return std::move(series_);
}

}  // namespace ranklane
