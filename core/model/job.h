#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/trace.h"

namespace ranklane {

/// A path that gave no trace, and why.
struct PathProblem {
    std::string path;
    std::string message;
};

/// One LaneGroup of one of a Job's traces.
struct GroupRef {
    std::uint32_t trace = 0;
    std::uint32_t group = 0;

    auto operator<=>(const GroupRef&) const = default;
};

/// Everything a Job holds of one rank, or of a process whose rank is unknown.
struct JobRank {
    std::optional<int> number;
    int copy = 0;  ///< Counts further files of one kind that claim the same number.
    std::string title;
    /// Tells this one from all others, and stays the same when files are added or moved.
    std::string key;
    std::vector<GroupRef> parts;
};

/// An index into Job::ranks. Not a rank's number, which may be unknown or claimed twice.
using RankSlot = std::uint32_t;

struct SliceRef {
    std::uint32_t trace = 0;
    SlicePlace place;

    auto operator<=>(const SliceRef&) const = default;
};

struct CallRef {
    std::uint32_t trace = 0;
    std::uint32_t call = 0;

    auto operator<=>(const CallRef&) const = default;
};

/// Traces that are looked at together. Immutable: adding a file makes a new Job that shares them.
class Job {
public:
    Job() = default;
    /// The order of `traces` does not matter. Of two with one path, the later is kept.
    explicit Job(std::vector<std::shared_ptr<const Trace>> traces,
                 std::vector<PathProblem> failed = {}, std::vector<PathProblem> skipped = {});

    bool empty() const { return traces_.empty(); }
    const std::vector<std::shared_ptr<const Trace>>& traces() const { return traces_; }
    const Trace& trace(std::uint32_t index) const { return *traces_[index]; }
    const LaneGroup& group(GroupRef ref) const { return trace(ref.trace).groups[ref.group]; }
    const CollectiveCall& call(CallRef ref) const { return trace(ref.trace).calls[ref.call]; }
    const CallShape& shape(CallRef ref) const { return trace(ref.trace).shapes[call(ref).shape]; }
    const std::vector<PathProblem>& failed() const { return failed_; }
    const std::vector<PathProblem>& skipped() const { return skipped_; }
    /// About how the files fit together. Each file has its own as well.
    const ImportNotes& notes() const { return notes_; }

    /// Known ranks in order, then the others.
    const std::vector<JobRank>& ranks() const { return ranks_; }
    RankSlot slotOf(GroupRef ref) const { return slots_[ref.trace][ref.group]; }
    RankSlot slotOf(std::uint32_t index, LaneId lane) const {
        return slots_[index][trace(index).groupOf(lane)];
    }
    RankSlot slotOf(CallRef ref) const { return slotOf(ref.trace, call(ref).lane); }
    std::optional<RankSlot> slotOfRank(int number) const;
    std::vector<int> rankNumbers() const;
    /// As the files state it; never guessed.
    std::optional<int> worldSize() const { return worldSize_; }
    std::int64_t sliceCount() const;
    bool isSimulated() const;

    /// Nonzero for a file with no wall clock among files that have one: it starts with them.
    Nanos placement(std::uint32_t index) const { return placements_[index]; }

private:
    void assignRanks();
    void placeClocklessTraces();
    void noteFilesFarApart();

    std::vector<std::shared_ptr<const Trace>> traces_;
    std::vector<PathProblem> failed_;
    std::vector<PathProblem> skipped_;
    ImportNotes notes_;
    std::vector<JobRank> ranks_;
    std::vector<std::vector<RankSlot>> slots_;
    std::vector<Nanos> placements_;
    std::optional<int> worldSize_;
};

}  // namespace ranklane
