#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <numeric>

#include "core/demo/demo.h"
#include "core/demo/pickle_writer.h"

namespace ranklane::demo {
namespace {

using Json = nlohmann::json;

Json frames(Op op, std::string_view function, int line) {
    const auto frame = [](std::string_view name, std::string_view file, int number) {
        return Json{{"name", name}, {"filename", file}, {"line", number}};
    };
    return {
        frame(nameOf(op),
              "/venv/lib/python3.12/site-packages/torch/distributed/distributed_c10d.py", 2810),
        frame("wrapper", "/venv/lib/python3.12/site-packages/torch/distributed/c10d_logger.py", 81),
        frame(function, "/simulated/train.py", line), frame("main", "/simulated/train.py", 203)};
}

Json entry(std::size_t index, Op op, std::int64_t elements, int ranks, Nanos created, bool finished,
           Json stack) {
    const std::int64_t shard = elements / ranks;
    const auto sizes = [](std::int64_t count) { return Json::array({Json::array({count})}); };
    return {{"record_id", index},
            {"pg_id", 0},
            {"process_group", Json::array({"0", "default_pg"})},
            {"collective_seq_id", index + 1},
            {"p2p_seq_id", 0},
            {"is_p2p", false},
            {"profiling_name", fmt::format("nccl:{}", nameOf(op))},
            {"time_created_ns", Simulation::kBase + created},
            {"input_sizes", sizes(op == Op::AllGather ? shard : shard * ranks)},
            {"output_sizes", sizes(op == Op::ReduceScatter ? shard : shard * ranks)},
            {"input_dtypes", Json::array({"BFloat16"})},
            {"output_dtypes", Json::array({"BFloat16"})},
            {"state", finished ? "completed" : "scheduled"},
            {"retired", finished},
            {"timeout_ms", 600'000},
            {"frames", std::move(stack)}};
}

}  // namespace

std::string makeDump(const Simulation& simulation, int rank) {
    const int ranks = simulation.plan().ranks;
    const std::vector<Segment>& segments = simulation.segments();
    Json entries = Json::array();
    Nanos cursor = 0;
    for (std::size_t index = 0; index < segments.size(); ++index) {
        const Segment& segment = segments[index];
        const Nanos issued =
            simulation.run(rank, index, cursor).kernels.back().end - Simulation::kLead;
        entries.push_back(entry(index, segment.op, segment.elements, ranks, issued, true,
                                frames(segment.op, "train_step", segment.backward ? 96 : 88)));
    }
    if (rank != simulation.plan().hungRank) {
        const Nanos issued = segments.back().end + 2 * kMillisecond + rank % 3 * 100 * kMicrosecond;
        entries.push_back(entry(segments.size(), Op::AllReduce, ranks, ranks, issued, false,
                                frames(Op::AllReduce, "log_metrics", 147)));
    }
    std::vector<int> members(static_cast<std::size_t>(ranks));
    std::iota(members.begin(), members.end(), 0);
    const Json group = {{"name", "0"},
                        {"desc", "default_pg"},
                        {"ranks", fmt::format("[{}]", fmt::join(members, ", "))}};
    const Json status = {{"last_enqueued_collective", entries.size()},
                         {"last_started_collective", -1},
                         {"last_completed_collective", segments.size()}};
    return toPickle({{"version", "2.10"},
                     {"pg_config", {{"0", group}}},
                     {"pg_status", {{"0", status}}},
                     {"entries", std::move(entries)}});
}

}  // namespace ranklane::demo
