#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// GPU jobs that are timed event by event, with hosts, streams and transfers. It shares no code
/// with the replay, so a job that is run again without its fault tests a prediction.
namespace ranklane::simulation {

enum class Slowdown : std::uint8_t {
    None,
    SlowGpu,
    LongInput,
    OneLoader,
    AllLoaders,
    Collector,
    Checkpoint,
    Sleep,
    SlowHost,
    HeavyStage,
};
inline constexpr int kSlowdowns = 10;

struct TimedRun {
    std::vector<std::string> profiles;  ///< Kineto's JSON, by rank.
    double stepMicroseconds = 0;
    int culprit = 0;  ///< Whose the slowdown is, where it is one rank's or one stage's.
};

/// The seed decides the mesh, the model and the noise. Without the fault, a heavy stage's work is
/// shared out.
TimedRun runTimedJob(unsigned seed, Slowdown slowdown, bool withFault);

}  // namespace ranklane::simulation
