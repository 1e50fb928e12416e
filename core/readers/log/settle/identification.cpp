#include "core/readers/log/settle/identification.h"

#include <re2/re2.h>

#include <set>

#include "core/model/writer_join.h"
#include "core/readers/file_name_rank.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::logs {
namespace {

constexpr std::size_t kMostRanksOfLauncher = 8;

std::string launcherOf(const Source& source) {
    if (source.task) return "task " + std::to_string(*source.task);
    return source.pod.empty() ? "" : "pod " + validUtf8(source.pod);
}

class Identification {
public:
    Identification(const std::deque<Source>& sources, const Section& section, SourceId end,
                   TraceBuilder& builder)
        : sources_(sources.begin() + section.firstSource, sources.begin() + end),
          section_(section),
          builder_(builder) {}

    std::vector<Writer> run() {
        takeLabels();
        takeLogFolder();
        takeFirstRank();
        joinWriters(writers_);
        takeCommunicatorRanks();
        takeTasks();
        joinWriters(writers_);
        takeGroupRanks();
        takeRankInName();
        joinWriters(writers_);
        takeLastRankOfLauncher();
        takePods();
        return std::move(writers_);
    }

private:
    Writer& writerOf(const PendingEvent& pending) {
        return writers_[pending.source - section_.firstSource];
    }

    void takeLabels() {
        writers_.reserve(sources_.size());
        const bool firstRankIsLocal = std::ranges::any_of(sources_, &Source::hasBothRanks);
        for (const Source& source : sources_) {
            Writer writer{source.rank,        validUtf8(source.host), source.pid,
                          launcherOf(source), source.localRank,       source.gpu,
                          source.busId,       source.address};
            if (firstRankIsLocal && source.rankMayBeLocal)
                writer.localRank = std::exchange(writer.rank, {});
            writers_.push_back(std::move(writer));
        }
    }

    /// torchrun's --log-dir has a folder for each attempt, and in it one for each local rank.
    void takeLogFolder() {
        static const RE2 kPath(R"(((?:.*/)?attempt_\d+)/(\d{1,4})/[^/]+)", RE2::Latin1);
        std::string folder;
        int localRank = 0;
        const std::string& path = builder_.trace().path;
        if (!contains(path, "attempt_") || !RE2::FullMatch(path, kPath, &folder, &localRank))
            return;
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            if (sources_[i].isNamed) continue;
            writers_[i].launcher = validUtf8(folder);
            writers_[i].localRank = localRank;
        }
    }

    /// Where one launcher writes the file, what it or its ranks say as they start numbers the rest.
    void takeFirstRank() {
        Trace& trace = builder_.trace();
        if (section_.worldSize) trace.worldSize = std::max(trace.worldSize, section_.worldSize);
        std::optional<int> first;
        if (section_.firstRanks.size() == 1) first = *section_.firstRanks.begin();
        if (!first && !section_.announcedRanks.empty() &&
            section_.announcedRanks.size() <= kMostRanksOfLauncher)
            first = *section_.announcedRanks.begin();
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            Writer& writer = writers_[i];
            if (writer.rank || sources_[i].task) continue;
            if (first && writer.localRank && isValidRank(*first + *writer.localRank))
                writer.rank = *first + *writer.localRank;
            else if (section_.ownRanks.size() == 1 && !sources_[i].isNamed)
                writer.rank = *section_.ownRanks.begin();
        }
    }

    /// Where all of a launcher's other children print the ranks that are their local ranks, so
    /// would the one that it names by its local rank.
    void takeLastRankOfLauncher() {
        std::set<int> ranks;
        std::set<std::int64_t> children;
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            if (writers_[i].rank) ranks.insert(*writers_[i].rank);
            if (sources_[i].isNamed && writers_[i].pid) children.insert(*writers_[i].pid);
        }
        if (ranks.empty() || ranks.size() + 1 != children.size() ||
            *ranks.rbegin() >= std::ssize(children))
            return;
        for (Writer& writer : writers_) {
            if (!writer.rank && writer.localRank && *writer.localRank < std::ssize(children) &&
                !ranks.contains(*writer.localRank))
                writer.rank = writer.localRank;
        }
    }

    /// A pod stands in for the host where no line names one.
    void takePods() {
        if (!std::ranges::all_of(writers_, [](const Writer& each) { return each.host.empty(); }))
            return;
        for (std::size_t i = 0; i < writers_.size(); ++i)
            writers_[i].host = validUtf8(sources_[i].pod);
    }

    /// The largest communicator is the world's, unless its ranks repeat or labels say otherwise.
    void takeCommunicatorRanks() {
        std::vector<const PendingEvent*> largest;
        for (const PendingEvent& pending : section_.events) {
            if (pending.event.kind != EventKind::Joined || !pending.event.groupRank) continue;
            if (!largest.empty() && pending.groupSize > largest.front()->groupSize) largest.clear();
            if (largest.empty() || pending.groupSize == largest.front()->groupSize)
                largest.push_back(&pending);
        }
        if (largest.empty() || largest.front()->groupSize.value_or(0) < 2) return;
        const int size = *largest.front()->groupSize;
        std::map<int, std::pair<std::string, std::string>> gpuOfRank;
        for (const PendingEvent* pending : largest) {
            const Writer& writer = writerOf(*pending);
            const int rank = *pending->event.groupRank;
            const std::pair gpu(writer.host, writer.busId);
            if (writer.rank.value_or(rank) != rank ||
                gpuOfRank.try_emplace(rank, gpu).first->second != gpu)
                return;
        }
        if (std::ranges::any_of(writers_, [&](const Writer& each) { return each.rank >= size; }))
            return;
        Trace& trace = builder_.trace();
        // One process cannot tell the world from one of several groups of a size. Other files can.
        if (largest.size() == 1 && std::ranges::none_of(writers_, [](const Writer& each) {
                return each.rank.has_value();
            }))
            trace.ranksLocalTo = largest.front()->event.group;
        trace.worldSize = std::max(trace.worldSize.value_or(0), size);
        for (const PendingEvent* pending : largest)
            writerOf(*pending).rank = pending->event.groupRank;
    }

    /// A Slurm task is a rank, or a launcher of several. It takes a sign to count as a rank.
    void takeTasks() {
        bool isShown = std::ranges::any_of(section_.events, [&](const PendingEvent& pending) {
            return pending.event.groupRank && sources_[pending.source - section_.firstSource].task;
        });
        std::map<std::string_view, int> taskOnHost;
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            const std::optional<int> task = sources_[i].task;
            const Writer& writer = writers_[i];
            if (!task) continue;
            if (section_.hasLauncher || writer.localRank || writer.rank.value_or(*task) != task)
                return;
            const bool sharesHost =
                !writer.host.empty() &&
                taskOnHost.try_emplace(writer.host, *task).first->second != task;
            isShown = isShown || sharesHost || writer.rank > 0;
        }
        for (std::size_t i = 0; i < writers_.size() && isShown; ++i) {
            if (sources_[i].task && !sources_[i].isNamed) writers_[i].rank = sources_[i].task;
        }
    }

    void takeGroupRanks() {
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            if (writers_[i].rank || !sources_[i].groupRank) continue;
            writers_[i].rank = sources_[i].groupRank;
            // It may be wrong, so it must not spread to the others on its host.
            writers_[i].localRank.reset();
            builder_.notes().add("rank-may-be-local",
                                 "A line has no global rank. Its rank within the process group is "
                                 "used, which is right for the default group.");
        }
    }

    void takeRankInName() {
        const std::optional<int> rank = rankInPath(builder_.trace().path);
        std::set<std::int64_t> pids;
        for (const PendingEvent& pending : section_.events) {
            const Source& source = sources_[pending.source - section_.firstSource];
            if (source.pid && !source.isNamed) pids.insert(*source.pid);
        }
        for (std::size_t i = 0; i < writers_.size() && rank && pids.size() <= 1; ++i) {
            const Source& source = sources_[i];
            if (writers_[i].rank || source.isNamed || source.task || source.localRank ||
                (source.pid && !pids.contains(*source.pid)))
                continue;
            writers_[i].rank = rank;
            if (builder_.notes().countOf("rank-from-name") == 0) noteRankFromName(builder_.notes());
        }
    }

    std::ranges::subrange<std::deque<Source>::const_iterator> sources_;
    const Section& section_;
    TraceBuilder& builder_;
    std::vector<Writer> writers_;
};

}  // namespace

void adoptGroupRanks(LogContent& content) {
    std::deque<PendingEvent>& events = content.section().events;
    std::set<std::pair<std::optional<int>, std::int64_t>> timedOut;
    std::optional<int> largest;
    bool repeats = false;
    for (const PendingEvent& pending : events) {
        const LogEvent& event = pending.event;
        largest = std::max(largest, pending.groupSize);
        if (event.kind == EventKind::Timeout && event.groupRank && event.group.empty())
            repeats = repeats || !timedOut.emplace(event.groupRank, event.seq).second;
    }
    for (PendingEvent& pending : events) {
        const LogEvent& event = pending.event;
        const bool isOfWorld =
            event.group.empty() ? !repeats && (!pending.groupSize || pending.groupSize == largest)
                                : event.group == "0";
        if (!event.groupRank || event.kind == EventKind::Joined ||
            content.sources[pending.source].rank || !isOfWorld)
            continue;
        Source source = content.sources[pending.source];
        source.groupRank = event.groupRank;
        pending.source = content.idOf(source);
    }
}

void identifySources(const std::deque<Source>& sources, const Section& section, SourceId end,
                     TraceBuilder& builder) {
    std::vector<Writer> own = Identification(sources, section, end, builder).run();
    std::vector<Writer>& all = builder.trace().writers;
    all.insert(all.end(), std::move_iterator(own.begin()), std::move_iterator(own.end()));
}

}  // namespace ranklane::logs
