#pragma once

#include <string>
#include <vector>

#include "core/model/collective.h"
#include "core/readers/step_log/timestamp.h"

namespace ranklane::steplog {

/// Who printed a line, as far as it says.
struct Speaker {
    std::optional<int> rank;
    std::string
        tag;  ///< A launcher's label that is no global rank, such as "default3" or "task 3".

    auto operator<=>(const Speaker&) const = default;
};

struct Watchdog {
    std::int64_t seq = kNoSeq;
    Op op = Op::Other;
    std::optional<std::int64_t> timeoutMs;
    std::optional<Nanos> ranFor;
    std::optional<int> localRank;
};

/// What a line says, found by its shape: numbers, the words before them and the units after.
struct LogLine {
    std::string text;
    std::int64_t number = 0;
    Speaker speaker;
    std::optional<Timestamp> stamp;
    std::optional<Nanos> time;  ///< `stamp` with its date settled.

    std::optional<std::int64_t> step;
    std::optional<Nanos> duration;
    /// The words around the step and the duration. Lines from one print statement share it.
    std::string form;
    /// What was timed, where a key such as `bwd_time_step_021(second)` names it.
    std::string series;
    /// About validation, saving or warm-up, rather than about training.
    bool isAside = false;
    /// What took the time, if this line turns out to be no step. Empty if it reports no such thing.
    std::string phase;
    std::vector<std::pair<std::string, double>> metrics;

    std::optional<Watchdog> watchdog;
    /// The process group that one of NCCL's lines names.
    std::string group;
};

LogLine parseLine(std::string_view raw);

}  // namespace ranklane::steplog
