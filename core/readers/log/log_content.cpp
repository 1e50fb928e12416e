#include "core/readers/log/log_content.h"

#include "core/text/strings.h"

namespace ranklane::logs {

SpeakerId LogContent::idOf(const Speaker& speaker) {
    if (latest_ && speakers[*latest_] == speaker) return *latest_;
    const auto [entry, isNew] = ids_.try_emplace(speaker, static_cast<SpeakerId>(speakers.size()));
    if (isNew) speakers.push_back(speaker);
    latest_ = entry->second;
    return entry->second;
}

void LogContent::beginEpisode() {
    episodes.push_back({.firstSpeaker = static_cast<SpeakerId>(speakers.size())});
    ids_.clear();
    latest_.reset();
}

std::optional<Nanos> LogContent::timeOf(const Line& line, std::size_t length) {
    for (const std::string_view text : {line.stamp, line.body.substr(0, length)}) {
        std::string copy(text);
        if (const auto stamp = takeTimestamp(copy)) return clock.resolve(*stamp);
    }
    return std::nullopt;
}

Mention& LogContent::mention(EventKind kind, const Line& line, SpeakerId speaker) {
    constexpr std::size_t kLongestText = 2000;
    return episode().mentions.emplace_back(
        Mention{{.kind = kind,
                 .line = line.number,
                 .text = validUtf8(trimmed(line.body).substr(0, kLongestText))},
                speaker,
                line.place});
}

}  // namespace ranklane::logs
