#include "core/demo/simulation.h"

#include <fmt/format.h>

namespace ranklane::demo {
namespace {

constexpr std::int64_t kLayerElements = 48 << 20;
constexpr std::string_view kGemm = "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x256x64";
constexpr std::string_view kElementwise =
    "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<c10::BFloat16>>";

std::vector<KernelPlan> layerKernels(bool backward) {
    const Nanos unit = (backward ? 2 : 1) * kMicrosecond;
    return {{"aten::layer_norm",
             "void at::native::vectorized_layer_norm_kernel<c10::BFloat16, float>", 40 * unit},
            {"aten::linear", kGemm, 210 * unit},
            {"aten::scaled_dot_product_attention",
             backward ? "pytorch_flash::flash_bwd_kernel" : "pytorch_flash::flash_fwd_kernel",
             290 * unit},
            {"aten::linear", kGemm, 90 * unit},
            {"aten::add", kElementwise, 25 * unit},
            {"aten::linear", kGemm, 270 * unit},
            {"aten::gelu",
             "void at::native::vectorized_elementwise_kernel<4, at::native::GeluCUDAKernelImpl>",
             45 * unit},
            {"aten::linear", kGemm, 260 * unit},
            {"aten::add", kElementwise, 25 * unit}};
}

/// From 0 to 1, and the same on every machine. The mixing is SplitMix64's.
double noise(int rank, std::size_t segment, std::size_t item) {
    std::uint64_t bits =
        (static_cast<std::uint64_t>(rank) << 44 | segment << 8 | item) + 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<double>((bits ^ bits >> 31) >> 11) /
           static_cast<double>(std::uint64_t{1} << 53);
}

Nanos scaled(Nanos time, double factor) {
    return static_cast<Nanos>(static_cast<double>(time) * factor);
}

}  // namespace

Simulation::Simulation(const JobPlan& plan) : plan_(plan) {
    for (int step = 0; step < plan.steps; ++step) {
        segments_.push_back({step,
                             "load batch",
                             false,
                             false,
                             {{"aten::copy_", "", 700 * kMicrosecond}},
                             Op::AllGather,
                             kLayerElements / 4});
        for (int layer = 0; layer < plan.layers; ++layer) {
            segments_.push_back({step, fmt::format("forward layer {}", layer), false, false,
                                 layerKernels(false), Op::AllGather, kLayerElements});
        }
        for (int layer = plan.layers; layer-- > 0;) {
            segments_.push_back({step, fmt::format("backward layer {}", layer), true, false,
                                 layerKernels(true), Op::ReduceScatter, 2 * kLayerElements});
        }
        const KernelPlan adam{"aten::_fused_adamw_",
                              "void at::native::multi_tensor_apply_kernel<FusedAdamMathFunctor>",
                              600 * kMicrosecond};
        segments_.push_back({step,
                             "Optimizer.step#AdamW.step",
                             false,
                             true,
                             {adam, adam, adam},
                             Op::AllReduce,
                             1024});
    }
    std::vector<Nanos> cursors(static_cast<std::size_t>(plan.ranks));
    for (std::size_t index = 0; index < segments_.size(); ++index) {
        Nanos lastArrival = 0;
        for (int rank = 0; rank < plan.ranks; ++rank)
            lastArrival = std::max(
                lastArrival,
                run(rank, index, cursors[static_cast<std::size_t>(rank)]).collective.start);
        constexpr std::int64_t kBytesPerNano = 300;
        segments_[index].end =
            lastArrival + scaled(20 * kMicrosecond + 2 * segments_[index].elements / kBytesPerNano,
                                 1 + 0.1 * noise(0, index, 255));
    }
}

SegmentTimes Simulation::run(int rank, std::size_t segment, Nanos& cursor) const {
    const Segment& own = segments_[segment];
    const Nanos previousEnd = segment > 0 ? segments_[segment - 1].end : 0;
    // Within a step one collective may overlap the next layer; a step starts after the last one.
    if (segment == 0 || segments_[segment - 1].endsStep)
        cursor = previousEnd + 3 * kLead;
    else if (segment > 1)
        cursor = std::max(cursor, own.endsStep ? previousEnd : segments_[segment - 2].end);

    SegmentTimes times;
    const double slowness = own.backward && rank == plan_.straggler ? 1.33 : 1;
    for (std::size_t i = 0; i < own.kernels.size(); ++i) {
        const Nanos start = cursor + 3 * kMicrosecond;
        cursor = start + scaled(own.kernels[i].duration,
                                slowness * (0.97 + 0.06 * noise(rank, segment, i)));
        times.kernels.push_back({start, cursor});
    }
    cursor += 20 * kMicrosecond;
    times.collective = {std::max(cursor, previousEnd + 8 * kMicrosecond),
                        own.end - scaled(4 * kMicrosecond, noise(rank, segment, 254))};
    return times;
}

}  // namespace ranklane::demo
