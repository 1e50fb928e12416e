#include "core/readers/log/speakers.h"

#include <re2/re2.h>

#include <set>

#include "core/model/writer_join.h"
#include "core/readers/file_name_rank.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::logs {
namespace {

class Identification {
public:
    Identification(const std::deque<Speaker>& speakers, const Episode& episode, SpeakerId end,
                   TraceBuilder& builder)
        : speakers_(speakers.begin() + episode.firstSpeaker, speakers.begin() + end),
          episode_(episode),
          builder_(builder) {}

    std::vector<Writer> run() {
        takeLabels();
        takeLogFolder();
        join();
        takeCommunicatorRanks();
        takeTasks();
        join();
        takeGroupRanks();
        takeRankInName();
        join();
        return std::move(writers_);
    }

private:
    Writer& writerOf(const Mention& mention) {
        return writers_[mention.speaker - episode_.firstSpeaker];
    }

    void takeLabels() {
        const bool firstRankIsLocal = std::ranges::any_of(speakers_, &Speaker::hasBothRanks);
        for (const Speaker& speaker : speakers_) {
            Writer writer{
                speaker.rank,      validUtf8(speaker.host),
                speaker.pid,       speaker.task ? "task " + std::to_string(*speaker.task) : "",
                speaker.localRank, speaker.gpu,
                speaker.busId,     speaker.address};
            if (firstRankIsLocal && speaker.rankMayBeLocal)
                writer.localRank = std::exchange(writer.rank, {});
            writers_.push_back(std::move(writer));
        }
    }

    /// torchrun's --log-dir has a folder for each attempt, and in it one for each local rank.
    void takeLogFolder() {
        static const RE2 kPath(R"(((?:.*/)?attempt_\d+)/(\d{1,4})/[^/]+)", RE2::Latin1);
        std::string folder;
        int localRank = 0;
        if (!RE2::FullMatch(builder_.trace().path, kPath, &folder, &localRank)) return;
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            if (speakers_[i].isNamed) continue;
            writers_[i].launcher = validUtf8(folder);
            writers_[i].localRank = localRank;
        }
    }

    void join() {
        std::vector<Writer*> all;
        for (Writer& writer : writers_) all.push_back(&writer);
        joinWriters(all, {all.begin(), all.end()});
    }

    /// The largest communicator is the world's, unless its ranks repeat or labels say otherwise.
    void takeCommunicatorRanks() {
        std::vector<const Mention*> largest;
        for (const Mention& mention : episode_.mentions) {
            if (mention.event.kind != EventKind::Joined || !mention.event.groupRank) continue;
            if (!largest.empty() && mention.groupSize > largest.front()->groupSize) largest.clear();
            if (largest.empty() || mention.groupSize == largest.front()->groupSize)
                largest.push_back(&mention);
        }
        if (largest.empty() || largest.front()->groupSize.value_or(0) < 2) return;
        const int size = *largest.front()->groupSize;
        std::map<int, std::pair<std::string, std::string>> gpuOfRank;
        for (const Mention* mention : largest) {
            const Writer& writer = writerOf(*mention);
            const int rank = *mention->event.groupRank;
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
        for (const Mention* mention : largest) writerOf(*mention).rank = mention->event.groupRank;
    }

    /// A Slurm task is a rank, or a launcher of several. It takes a sign to count as a rank.
    void takeTasks() {
        bool isShown = std::ranges::any_of(episode_.mentions, [&](const Mention& mention) {
            return mention.event.groupRank &&
                   speakers_[mention.speaker - episode_.firstSpeaker].task;
        });
        std::map<std::string_view, int> taskOnHost;
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            const std::optional<int> task = speakers_[i].task;
            const Writer& writer = writers_[i];
            if (!task) continue;
            if (episode_.hasLauncher || writer.localRank || writer.rank.value_or(*task) != task)
                return;
            const bool sharesHost =
                !writer.host.empty() &&
                taskOnHost.try_emplace(writer.host, *task).first->second != task;
            isShown = isShown || sharesHost || writer.rank > 0;
        }
        for (std::size_t i = 0; i < writers_.size() && isShown; ++i) {
            if (speakers_[i].task && !speakers_[i].isNamed) writers_[i].rank = speakers_[i].task;
        }
    }

    void takeGroupRanks() {
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            if (writers_[i].rank || !speakers_[i].groupRank) continue;
            writers_[i].rank = speakers_[i].groupRank;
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
        for (const Mention& mention : episode_.mentions) {
            const Speaker& speaker = speakers_[mention.speaker - episode_.firstSpeaker];
            if (speaker.pid && !speaker.isNamed) pids.insert(*speaker.pid);
        }
        for (std::size_t i = 0; i < writers_.size() && rank && pids.size() <= 1; ++i) {
            const Speaker& speaker = speakers_[i];
            if (writers_[i].rank || speaker.isNamed || speaker.task || speaker.localRank ||
                (speaker.pid && !pids.contains(*speaker.pid)))
                continue;
            writers_[i].rank = rank;
            if (builder_.notes().countOf("rank-from-name") == 0) noteRankFromName(builder_.notes());
        }
    }

    std::ranges::subrange<std::deque<Speaker>::const_iterator> speakers_;
    const Episode& episode_;
    TraceBuilder& builder_;
    std::vector<Writer> writers_;
};

}  // namespace

void adoptGroupRanks(LogContent& content) {
    std::deque<Mention>& mentions = content.episode().mentions;
    std::set<std::pair<std::optional<int>, std::int64_t>> timedOut;
    std::optional<int> largest;
    bool repeats = false;
    for (const Mention& mention : mentions) {
        const LogEvent& event = mention.event;
        largest = std::max(largest, mention.groupSize);
        if (event.kind == EventKind::Timeout && event.groupRank && event.group.empty())
            repeats = repeats || !timedOut.emplace(event.groupRank, event.seq).second;
    }
    for (Mention& mention : mentions) {
        const LogEvent& event = mention.event;
        const bool isOfWorld =
            event.group.empty() ? !repeats && (!mention.groupSize || mention.groupSize == largest)
                                : event.group == "0";
        Speaker speaker = content.speakers[mention.speaker];
        if (!event.groupRank || event.kind == EventKind::Joined || speaker.rank || !isOfWorld)
            continue;
        speaker.groupRank = event.groupRank;
        mention.speaker = content.idOf(speaker);
    }
}

void identifySpeakers(const std::deque<Speaker>& speakers, const Episode& episode, SpeakerId end,
                      TraceBuilder& builder) {
    std::ranges::move(Identification(speakers, episode, end, builder).run(),
                      std::back_inserter(builder.trace().writers));
}

}  // namespace ranklane::logs
