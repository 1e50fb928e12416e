#include "core/readers/log/collective_lines.h"

#include <re2/re2.h>

namespace ranklane::logs {
namespace {

/// From "CollectiveFingerPrint(SequenceNumber=12, OpType=ALLREDUCE, TensorShape=[2, 3], ...".
void readFingerprint(std::string_view call, LogEvent& event) {
    static const RE2 kFields(
        R"((?:SequenceNumber=(\d+)(?:, )?)?OpType=(\w+)[,)](?: TensorShape=\[([\d, ]*)\], TensorDtypes=([\w:]+)[,) ])?)");
    std::string seq;
    std::string op;
    std::string shape;
    if (!RE2::PartialMatch({call.data(), call.size()}, kFields, &seq, &op, &shape, &event.dtype))
        return;
    event.seq = seqOrNone(parseNumber<std::int64_t>(seq));
    event.op = opFromName(op);
    if (event.dtype.empty()) return;
    std::int64_t elements = 1;
    for (const std::string_view size : split(shape, ", ")) {
        if (__builtin_mul_overflow(elements, parseNumber<std::int64_t>(size).value_or(0),
                                   &elements))
            return;
    }
    event.elements = elements;
}

}  // namespace

bool CollectiveLines::describe(Mention& mention, const Line& line, const Match& event,
                               const Recognition& found) {
    LogEvent& own = mention.event;
    own.groupRank = event.rank("group_rank");
    own.group = event["group"];
    own.seq = seqOrNone(event.number("seq"));
    own.op = opFromName(event["op"]);
    own.elements = event.number("elements");
    own.timeoutMs = event.number("limit");
    own.lastEnqueued = event.number("enqueued");
    own.lastCompleted = event.number("completed");
    if (const auto ran = event["ran"].empty() ? own.timeoutMs : event.number("ran");
        ran && *ran < 365 * kDay / kMillisecond)
        mention.ranFor = *ran * kMillisecond;
    if (const auto tag = found.first(Role::GroupTag)) {
        own.group = validUtf8((*tag)["group"]);
        own.groupRank = tag->rank("group_rank");
    }
    if (own.kind == EventKind::Fingerprint) {
        readFingerprint(event["call"], own);
        addOtherFingerprint(mention, line, event);
    }
    if (own.kind == EventKind::Joined) {
        Speaker process = content_.speakers[line.speaker];
        process.gpu = event.rank(event["nvml"].empty() ? "gpu" : "nvml");
        process.busId = event["bus"];
        mention.speaker = content_.idOf(process);
        mention.groupSize = event.rank("size");
        // Of a process's communicators, the largest is the likeliest to be the world.
        const auto [earlier, isFirst] = joined_.try_emplace(mention.speaker, &mention);
        if (!isFirst && mention.groupSize > earlier->second->groupSize) *earlier->second = mention;
        return isFirst;
    }
    // A healthy job may warn thousands of times. The log's text keeps them all.
    if (own.kind == EventKind::Other) return warned_.insert(line.speaker).second;
    if (own.kind != EventKind::Timeout) return true;
    const auto [earlier, isFirst] =
        timeouts_.try_emplace({line.speaker, own.groupRank, own.seq}, &mention);
    Mention& first = *earlier->second;
    // With no labels, only the time that it ran tells another group's member from a repeat.
    const bool isAnother = !content_.speakers[line.speaker].rank && mention.ranFor &&
                           first.ranFor && mention.ranFor != first.ranFor;
    if (isAnother) earlier->second = &mention;
    if (!isAnother && first.event.group.empty()) first.event.group = own.group;
    lastTimeouts_[line.speaker] = earlier->second;
    return isFirst || isAnother;
}

void CollectiveLines::addOtherFingerprint(const Mention& own, const Line& line,
                                          const Match& event) {
    const auto other = event.rank("other_rank");
    const std::optional<int> rank = content_.speakers[line.speaker].rank;
    if (!other || (rank && rank != own.event.groupRank)) return;
    Mention& mention =
        content_.mention(EventKind::Fingerprint, line, content_.idOf({.isNamed = true}));
    mention.event.groupRank = other;
    mention.event.stated = own.event.stated;
    readFingerprint(event["other_call"], mention.event);
}

Mention* CollectiveLines::lastTimeoutOf(SpeakerId speaker) const {
    const auto own = lastTimeouts_.find(speaker);
    return own == lastTimeouts_.end() ? nullptr : own->second;
}

bool CollectiveLines::take(const Line& line, const Recognition& found) {
    if (found.has(Role::CallStatus) && found.has(Role::GroupTag)) {
        const Match tag = *found.first(Role::GroupTag);
        const auto own = timeouts_.find({line.speaker, tag.rank("group_rank"),
                                         seqOrNone(found.first(Role::CallStatus)->number("seq"))});
        if (own != timeouts_.end()) own->second->event.group = validUtf8(tag["group"]);
        return true;
    }
    if (found.has(Role::StallStart)) return (stallPlace_ = line.place).has_value();
    if (stallPlace_ == line.place - 1 && found.has(Role::StallEntry)) {
        const std::optional<int> stated = found.first(Role::StallEntry)->rank("rank");
        const std::optional<int> rank = stated ? stated : content_.speakers[line.speaker].task;
        if (rank)
            content_.mention(EventKind::Awaited, line,
                             content_.idOf({.rank = rank, .isNamed = true}));
        return (stallPlace_ = line.place).has_value();
    }
    if (const auto start = found.first(Role::CountsStart)) {
        closeCounts();
        counts_ = {.areMissing = (*start)["state"] == "INCOMPLETE"};
        return true;
    }
    if (!counts_ || !found.has(Role::CountsEntry)) return false;
    takeCount(line, *found.first(Role::CountsEntry));
    return true;
}

void CollectiveLines::takeCount(const Line& line, const Match& entry) {
    if (!entry["op"].empty()) {
        closeCounts();
        counts_ = {.op = opFromName(entry["op"])};
        return;
    }
    if (!entry["seq"].empty() || !entry["none"].empty()) {
        counts_->current = entry.number("seq").value_or(0);
        counts_->ranksAt[counts_->current] = entry.rank("size").value_or(1);
    }
    if (entry["group_rank"].empty()) return;
    const Speaker subject{.isNamed = true,
                          .pid = entry.number("pid"),
                          .gpu = entry.rank("gpu"),
                          .address = validUtf8(entry["address"])};
    Mention& mention = content_.mention(EventKind::Behind, line, content_.idOf(subject));
    mention.event.groupRank = entry.rank("group_rank");
    mention.event.op = counts_->op;
    mention.event.seq = counts_->current;
    counts_->listed.push_back(&mention);
}

/// Only the few that differ from the rest are listed, and they may as well be ahead.
void CollectiveLines::closeCounts() {
    if (!counts_) return;
    std::int64_t size = 0;
    for (const auto& [count, ranks] : counts_->ranksAt) size += ranks;
    for (Mention* mention : counts_->listed) {
        LogEvent& event = mention->event;
        if (size > 0 && size <= INT32_MAX) mention->groupSize = static_cast<int>(size);
        if (counts_->areMissing) continue;
        if (counts_->ranksAt.size() < 2 || event.seq != counts_->ranksAt.begin()->first)
            event.kind = EventKind::Ahead;
        if (!counts_->ranksAt.empty()) {
            event.lastCompleted = counts_->ranksAt.begin()->first;
            event.lastEnqueued = counts_->ranksAt.rbegin()->first;
        }
    }
    counts_.reset();
}

}  // namespace ranklane::logs
