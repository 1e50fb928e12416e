#include "core/analysis/bandwidth_curves.h"

#include <fmt/format.h>

namespace ranklane {

std::vector<BandwidthCurve> bandwidthBySize(const Study& study) {
    // Groups with one description and size, such as a mesh's tensor-parallel groups, share a curve.
    std::map<std::string, std::map<std::int64_t, std::vector<std::pair<double, CollectiveId>>>>
        samples;
    for (const CollectiveId id : study.listed) {
        const Figures& figures = study.figures[id];
        const auto bandwidth = figures.busBandwidth(study.collective(id).op);
        if (!bandwidth || !figures.bytes) continue;
        const ProcessGroup& group = study.groupOf(id).stated;

        samples[fmt::format("{} · {}{}", nameOf(study.collective(id).op),
                            group.isDescribed() ? group.description : group.title(),
                            figures.partial ? " (at least)" : "")][*figures.bytes]
            .emplace_back(*bandwidth, id);
    }
    std::vector<BandwidthCurve> curves;
    for (auto& [title, bySize] : samples) {
        curves.push_back({title});
        for (auto& [bytes, measured] : bySize) {
            std::ranges::sort(measured);
            const auto [bandwidth, id] = measured[measured.size() / 2];
            curves.back().points.push_back({bytes, bandwidth, measured.size(), id});
        }
    }
    return curves;
}

}  // namespace ranklane
