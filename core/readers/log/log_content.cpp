#include "core/readers/log/log_content.h"

namespace ranklane::logs {
namespace {

std::size_t hashOfSource(const Source& source) {
    std::size_t hash = 0;
    const auto mix = [&](auto value) { hash = hash * 1'000'003 + static_cast<std::size_t>(value); };
    for (const std::string* name :
         {&source.host, &source.address, &source.busId, &source.role, &source.pod}) {
        if (!name->empty()) mix(std::hash<std::string>()(*name));
    }
    mix(source.pid.value_or(-1));
    for (const std::optional<int> number :
         {source.gpu, source.groupRank, source.task, source.localRank, source.rank})
        mix(number.value_or(-1));
    return hash;
}

}  // namespace

std::string eventTextOf(std::string_view line) {
    constexpr std::size_t kLongestText = 2000;
    return validUtf8(trimmed(line).substr(0, kLongestText));
}

SourceId LogContent::idOf(const Source& source) {
    if (latest_ && sources[*latest_] == source) return *latest_;
    const std::size_t hash = hashOfSource(source);
    for (auto each = sourceIds_.find(hash); each != sourceIds_.end() && each->first == hash;
         ++each) {
        if (sources[each->second] == source) return *(latest_ = each->second);
    }
    sourceIds_.emplace(hash, latest_.emplace(static_cast<SourceId>(sources.size())));
    sources.push_back(source);
    return *latest_;
}

void LogContent::beginSection() {
    sections.push_back({.firstSource = static_cast<SourceId>(sources.size())});
    sourceIds_.clear();
    latest_.reset();
}

EventId LogContent::addEvent(EventKind kind, const Record& record, SourceId source) {
    section().events.push_back({.event = {.kind = kind,
                                          .stated = record.time,
                                          .line = record.number,
                                          .text = eventTextOf(record.text)},
                                .source = source,
                                .place = record.place,
                                .before = section().tally});
    return static_cast<EventId>(section().events.size() - 1);
}

void LogContent::apply(const rules::Rule& rule, PendingEvent& pending) {
    const auto [entry, isNew] =
        ruleIds_.try_emplace(&rule, static_cast<std::uint32_t>(ruleNotes.size()));
    if (isNew) ruleNotes.push_back(rule.note);
    pending.event.rule = entry->second;
    pending.event.kind = rule.kind;
    pending.event.isFromKernel = rule.isFromKernel;
    pending.event.isStuckItself = rule.isStuckItself;
}

std::uint32_t LogContent::idOf(const Stack& stack) {
    if (stack.empty()) return kNone;
    const auto [entry, isNew] =
        stackIds_.try_emplace(stack, static_cast<std::uint32_t>(stacks.size()));
    if (isNew) stacks.push_back(stack);
    return entry->second;
}

std::optional<Nanos> LogContent::timeIn(std::string_view text) {
    const std::optional<Timestamp> stamp = findTimestamp(text);
    return stamp ? std::optional(clock.resolve(*stamp)) : std::nullopt;
}

}  // namespace ranklane::logs
