#pragma once

#include <string>
#include <vector>

#include "core/analysis/matching.h"

namespace ranklane {

/// In order of gravity, least first.
enum class Verdict : std::uint8_t { Healthy, Undecided, Straggler, Hang, Mismatch };
std::string_view nameOf(Verdict verdict);
constexpr bool isFault(Verdict verdict) {
    return verdict >= Verdict::Straggler;
}

struct Finding {
    std::string kind;  ///< A stable name for scripts, such as "missing-rank".
    /// What this finding alone would make of the job. Healthy for a mere remark.
    Verdict verdict = Verdict::Healthy;
    std::string message;
    std::vector<std::string> details;
    std::vector<int> ranks;  ///< Those to blame, sorted.
    std::string badge;       ///< Two words to mark them with: "never entered".
    std::vector<int> victims;
    std::optional<std::string> group;
    std::int64_t seq = kNoSeq;
    std::string source;  ///< Such as "train.py:147".

    /// The evidence: a collective, or else a stretch of one lane in recorded time.
    CollectiveId collective = kNone;
    std::uint32_t trace = kNone;
    LaneId lane = 0;
    TimeRange range;

    /// A fault, or a suspicion that marks ranks.
    bool isAlarm() const { return isFault(verdict) || !badge.empty(); }
    /// For a bug report.
    std::string text() const;
};

struct Diagnosis {
    Verdict verdict = Verdict::Undecided;
    std::vector<int> culprits;
    std::vector<Finding> findings;  ///< Gravest first.
};

}  // namespace ranklane
