#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/import_notes.h"
#include "core/base/maybe_duration.h"
#include "core/model/collective.h"
#include "core/model/detail.h"
#include "core/model/device.h"
#include "core/model/gpu_memory.h"
#include "core/model/launches.h"
#include "core/model/log_event.h"
#include "core/model/log_section.h"
#include "core/model/series.h"

namespace ranklane {

using ProcessId = std::uint32_t;

/// A thread, a stream or the like: a stack of rows.
struct Lane {
    ProcessId process = 0;
    std::string id;  ///< As in the file.
    std::string name;
    std::int64_t sortKey = 0;
    /// Made by the reader from other lanes, so its slices are neither counted nor summed.
    bool derived = false;
    std::uint32_t rowCount = 0;
    KindMask kinds = 0;
};

struct Counter {
    ProcessId process = 0;
    std::string name;
    bool inBytes = false;
    bool derived = false;  ///< Made by the reader from the args of slices.
};

/// A process, or one GPU that it drives.
struct Process {
    std::string id;  ///< As in the file.
    std::string name;
    std::int64_t sortKey = 0;
    bool isGpu = false;
    std::optional<int> device;
    std::optional<std::int64_t> pid;  ///< The operating system's, where `id` is that.
    /// Processes with equal `rank` and `owner` form one LaneGroup. The owner tells apart
    /// processes of one file whose ranks are unknown.
    std::optional<int> rank;
    std::string owner;

    std::uint32_t group = 0;
    std::vector<LaneId> lanes;  ///< In display order, without empty ones.
    std::vector<std::uint32_t> counters;
    /// Where a file lays out a pipeline's schedule, with the waits cut out of its transfers.
    std::optional<int> stage;
};

/// How busy a group is over Trace::view, from 0 to 255 in equal buckets.
struct Activity {
    static constexpr std::size_t kBuckets = 1024;
    enum Channel : std::uint8_t { Work, Communication, Copy };
    std::array<std::vector<std::uint8_t>, 3> channels;  ///< Empty where there is no such work.
};

/// What one file holds of one rank.
struct LaneGroup {
    std::optional<int> rank;
    std::string owner;
    std::vector<ProcessId> processes;  ///< In display order, without empty ones.
    /// The kinds that stand for the group's work while it is collapsed.
    KindMask workKinds = 0;
    bool workIsTopRow = false;
    KindMask kinds = 0;
    Activity activity;
};

struct Step {
    LaneId lane = 0;
    std::uint32_t line = 0;  ///< Of its log, from 1; else 0.
    std::uint32_t name = 0;  ///< Into Trace::stepNames.
    std::int64_t number = 0;
    TimeRange range;  ///< Covers several steps where only every k-th was logged.
    MaybeDuration duration;
};

/// Timed work between steps, such as a checkpoint.
struct Phase {
    LaneId lane = 0;
    std::string name;
    TimeRange range;
    /// Sums up the steps and phases inside it, so it is no time of its own.
    bool isParent = false;
    std::uint32_t line = 0;
};

/// One file, immutable once built. Everything here is the small summary; `detail` is the rest.
/// Times are as recorded, with the file's time base added and no clock correction.
struct Trace {
    std::string path;
    std::string indexedFrom;  ///< The original's path, where `path` is an index file.
    std::string format;
    std::string host;
    std::optional<int> worldSize;
    ImportNotes notes;
    /// Records the end of a run (a dump) rather than a stretch of it (a profile).
    bool isDump = false;
    /// Whether a dump still holds the first call that its rank made.
    bool holdsFirstCall = false;
    /// Whether the file's end is lost. Such a dump cannot tell where its rank stopped.
    bool cutOff = false;
    /// Whether a dump shows that its rank had made progress moments before it was written.
    bool wasRunning = false;
    /// Names the group to which the file's rank numbers may be local. Empty if they are global.
    std::string ranksLocalTo;
    /// Holds an allocator's history and no calls. Like a log, it may run through several profiles.
    bool isMemorySnapshot = false;
    bool simulated = false;
    /// The file has durations but no timestamps, so its times were made by laying those end to end.
    bool timesAreLaidOut = false;
    /// Where a log's dates have no year: the day that its times count from, as 100 × month + day.
    std::optional<int> firstDay;
    /// How far a log's local time is ahead of UTC. Its times are then UTC; with none, local.
    std::optional<Nanos> zone;
    std::optional<Nanos> modified;  ///< Of a log's file on disk, in epoch time.
    std::string rulesDigest;        ///< Of the rules and the zone that a log was read with.
    bool isBlank = false;           ///< A log that shows neither a step nor an event.
    /// Telemetry, metrics or a scheduler's accounts: it tells of a job, and is of none of its
    /// ranks.
    bool isAside = false;
    /// Collectives that the file shows without saying when each rank was ready. They are no calls.
    std::int64_t operationsWithoutArrivals = 0;

    std::int64_t sliceCount = 0;
    std::int64_t unfinishedCount = 0;
    TimeRange extent;  ///< Of the slices.
    TimeRange view;    ///< Worth showing: with instants and counters, without lost timestamps.

    std::vector<LaneGroup> groups;
    std::vector<Process> processes;
    std::vector<Lane> lanes;
    std::vector<Counter> counters;
    std::vector<Device> devices;

    std::vector<ProcessGroup> processGroups;
    std::vector<CallShape> shapes;
    std::vector<std::string> frameNames;
    std::vector<PackedStack> stacks;
    std::vector<CollectiveCall> calls;  ///< Sorted by start.
    std::vector<LogEvent> events;       ///< In the order of the file.
    std::vector<Writer> writers;
    std::vector<LogPage> pages;
    std::vector<LogSection> sections;
    std::vector<LogFile> files;  ///< Empty for a log that is one file, oldest line first.
    std::vector<RuleNote> rules;
    std::vector<Step> steps;
    std::vector<std::string> stepNames;
    std::vector<Phase> phases;
    std::vector<Interlude> interludes;  ///< In the order of the file.
    std::vector<SeriesColumn> seriesColumns;
    std::vector<SeriesTable> series;
    std::vector<ScheduledRun> scheduled;
    /// Whole for a snapshot. Of a profile only the failures: the rest is in its detail.
    std::vector<GpuMemory> memory;

    BlockPointer detail;  ///< A Detail.
    std::shared_ptr<LaunchTable> launches = std::make_shared<LaunchTable>();

    static constexpr std::string_view kNoGpuEventsNote = "no-gpu-events";
    static constexpr std::string_view kInferredStepsNote = "steps-inferred";
    /// Whether its steps were found from what repeats. They then have no slices, and their numbers
    /// are not the job's.
    bool hasInferredSteps() const { return notes.countOf(kInferredStepsNote) > 0; }

    /// Steps that follow each other share a name's entry.
    std::uint32_t addStepName(std::string_view name) {
        if (stepNames.empty() || stepNames.back() != name) stepNames.emplace_back(name);
        return static_cast<std::uint32_t>(stepNames.size() - 1);
    }
    const Process& processOf(LaneId lane) const { return processes[lanes[lane].process]; }
    std::uint32_t groupOf(LaneId lane) const { return processOf(lane).group; }
    const Device* deviceOf(const Process& process) const;
    /// The GPUs on which a group did work; if none, all that the file lists for it.
    std::vector<const Device*> devicesOf(const LaneGroup& group) const;
    /// The index of the call whose slice starts at `start` in `lane`.
    std::optional<std::uint32_t> callAt(LaneId lane, Nanos start) const;
    /// Empty for kNone.
    Stack stack(std::uint32_t id) const;
    /// Such as "GPU 1 · stream 7".
    std::string laneTitle(LaneId lane) const;
    /// Of the original, for a trace that came from an index.
    std::string fileName() const;
    const std::string& originalPath() const { return indexedFrom.empty() ? path : indexedFrom; }
    LinePlace placeOfLine(std::uint32_t line) const;
    /// The index of the section that holds a line; 0 where there are none.
    std::size_t sectionAt(std::uint32_t line) const;
    /// Whether it is a log of nothing but the kernel's lines.
    bool isKernelLog() const;
    /// Null for an event that no rule gave.
    const RuleNote* ruleOf(const LogEvent& event) const {
        return event.rule == kNone ? nullptr : &rules[event.rule];
    }
};

}  // namespace ranklane
