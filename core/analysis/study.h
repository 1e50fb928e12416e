#pragma once

#include <memory>

#include "core/analysis/clocks.h"
#include "core/analysis/finding.h"

namespace ranklane {

/// What one collective comes to. Times are aligned; what is unknown is empty.
struct Figures {
    Nanos firstArrival = 0;
    Nanos lastArrival = 0;
    std::optional<RankSlot> last;  ///< Needs two members, as does `skew`.
    std::optional<Nanos> transfer;
    std::optional<std::int64_t> bytes;
    std::optional<int> groupSize;
    /// Some members are not loaded, so the transfer may include waiting for them.
    bool partial = false;

    std::optional<Nanos> skew() const {
        return last ? std::optional(lastArrival - firstArrival) : std::nullopt;
    }
    /// In 10^9 bytes a second.
    std::optional<double> algorithmBandwidth() const;
    std::optional<double> busBandwidth(Op op) const;
};

/// The factor from algorithm to bus bandwidth, as nccl-tests defines it.
std::optional<double> busFactor(Op op, std::optional<int> groupSize);

/// How busy the whole job is, over Study::view in equal buckets, by Activity::Channel. The tallest
/// stack of the three is 1.
using Overview = std::vector<std::array<float, 3>>;

/// A Job with all that follows from its summaries. Immutable, and so safe to share with threads.
/// An "aligned" time is a recorded time plus its worker's `shift`.
struct Study {
    std::shared_ptr<const Job> jobPointer = std::make_shared<Job>();
    std::shared_ptr<const Matching> matchingPointer = std::make_shared<Matching>();
    ClockChoice clockChoice;
    /// Files are still being read: there is only enough to draw, and no matching or diagnosis.
    bool loading = true;
    std::vector<RankClock> clocks;     ///< By WorkerId.
    std::vector<Figures> figures;      ///< By CollectiveId.
    std::vector<CollectiveId> listed;  ///< By first arrival, without repeats.
    Diagnosis diagnosis;
    /// Aligned. Its start is the time 0 of rulers, panels and the command line.
    TimeRange extent;
    /// `extent`, with room at the end for unfinished slices to show.
    TimeRange view;
    std::vector<TimeRange> attemptExtents;  ///< Aligned, by AttemptId.
    Overview overview = Overview(Activity::kBuckets);

    const Job& job() const { return *jobPointer; }
    const Matching& matching() const { return *matchingPointer; }
    const Collective& collective(CollectiveId id) const { return matching().collectives[id]; }
    std::span<const Member> members(CollectiveId id) const {
        return matching().membersOf(collective(id));
    }
    const JobGroup& groupOf(CollectiveId id) const {
        return matching().groups[collective(id).group];
    }

    Nanos shift(GroupRef ref) const {
        return job().placement(ref.trace) + clocks[job().workerOf(ref)].applied;
    }
    Nanos shift(std::uint32_t trace, LaneId lane) const {
        return shift(GroupRef{trace, job().trace(trace).groupOf(lane)});
    }
    /// Where unfinished slices end, in aligned time: a little after their attempt.
    Nanos openEnd(AttemptId attempt) const;
    Nanos openEnd(std::uint32_t trace, LaneId lane) const {
        return openEnd(job().attemptOf(job().partOf(trace, lane)));
    }
    /// A recorded range as it is drawn: aligned, and ending at `openEnd` if it is unfinished.
    TimeRange aligned(std::uint32_t trace, LaneId lane, TimeRange recorded) const;
    TimeRange aligned(CallRef call) const;
    Nanos arrival(const Member& member) const {
        return member.start + clocks[member.worker].applied;
    }
    const CallShape& shapeOf(const Member& member) const {
        return job().trace(member.call.trace).shapes[member.shape];
    }
    /// The collective whose call is the slice that starts at `start`, in recorded time.
    std::optional<CollectiveId> collectiveAt(std::uint32_t trace, LaneId lane, Nanos start) const;
    /// The known rank numbers of a collective's members.
    std::vector<int> ranksOf(CollectiveId id) const;
};
using StudyPointer = std::shared_ptr<const Study>;

/// The members that files state, or else the ranks that were seen in the group.
std::vector<int> ranksOfGroup(const Study& study, const JobGroup& group);

/// How long after all other members the last one arrived. Needs two members.
std::optional<Nanos> leadOverOthers(const Study& study, CollectiveId id);

/// Where a member's waiting ends, in aligned time: at the last arrival, or later where the producer
/// timed the transfer itself.
Nanos transferStart(const Study& study, CollectiveId id);

StudyPointer studyJob(Job job, const ClockChoice& choice = {});
/// The same job and matching, with other clocks.
StudyPointer withClocks(const Study& study, const ClockChoice& choice);
/// Enough to draw a job that is still loading. It draws no conclusions from half the evidence.
StudyPointer previewJob(Job job);

}  // namespace ranklane
