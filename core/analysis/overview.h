#pragma once

#include "core/analysis/study.h"

namespace ranklane {

/// How busy the whole job is, over Study::view in equal buckets, by Activity::Channel. The tallest
/// stack of the three is 1.
using Overview = std::vector<std::array<float, 3>>;
Overview overviewOf(const Study& study);

/// One operation and group: the median bus bandwidth at each size.
struct BandwidthCurve {
    struct Point {
        std::int64_t bytes = 0;
        double bandwidth = 0;
        std::size_t count = 0;
        CollectiveId median = 0;
    };
    std::string title;
    std::vector<Point> points;  ///< By size.
};
std::vector<BandwidthCurve> bandwidthBySize(const Study& study);

}  // namespace ranklane
