#include "core/readers/log/launchers.h"

#include "core/base/errors.h"
#include "core/text/units.h"

namespace ranklane::logs {
namespace {

/// A few bytes can name a million tasks, so what a log may name is bounded.
constexpr std::size_t kMostOnOneHost = 1024;
constexpr std::size_t kMostNamed = std::size_t{1} << 20;

/// Negative for a signal, by Linux's numbers.
std::optional<std::int64_t> exitCodeOf(const Match& match) {
    static const std::map<std::string_view, int> kSignals = {
        {"SIGHUP", 1},   {"SIGINT", 2},
        {"SIGABRT", 6},  {"Aborted", 6},
        {"SIGBUS", 7},   {"Bus error", 7},
        {"SIGKILL", 9},  {"Killed", 9},
        {"SIGSEGV", 11}, {"Segmentation fault", 11},
        {"SIGTERM", 15}, {"Terminated", 15}};
    if (const auto named = kSignals.find(match["signal"]); named != kSignals.end())
        return -named->second;
    const auto signal = match.number("signal");
    return signal ? std::optional(-*signal) : match.number("code");
}

/// "0000:9b:00" is NCCL's "9b000".
std::string busIdOf(std::string_view pci) {
    std::string digits = lowercase(pci);
    std::erase(digits, ':');
    return digits.empty()
               ? ""
               : (digits + "0").substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

std::vector<int> numbersIn(std::string_view list) {
    std::vector<int> numbers;
    for (const std::string_view range : split(list, ", ")) {
        const auto first = parseRank(range.substr(0, range.find('-')));
        const auto last = parseRank(range.substr(range.find('-') + 1));
        if (!first || !last || *last - *first >= static_cast<int>(kMostOnOneHost)) continue;
        for (int number = *first; number <= *last; ++number) numbers.push_back(number);
    }
    return numbers;
}

std::vector<Speaker> subjectsOf(const Speaker& writer, const Match& match) {
    // srun and mpirun speak of other hosts than their own.
    const bool isFar = !match["host"].empty() || !match["ranks"].empty();
    Speaker subject =
        isFar ? Speaker{.isNamed = true, .host = std::string(match["host"])} : writer.neighbour();
    subject.rank = match.rank("rank");
    subject.localRank = match.rank("local");
    subject.pid = match.number("pid");
    subject.busId = busIdOf(match["pci"]);
    std::vector<Speaker> subjects;
    for (const int task : numbersIn(match["tasks"]))
        subjects.push_back({.task = task, .host = subject.host});
    // A barrier's root is its group's first rank, so any but rank 0 speaks of a smaller group.
    if (writer.rank.value_or(0) == 0) {
        for (const int rank : numbersIn(match["ranks"]))
            subjects.push_back({.rank = rank, .isNamed = true});
    }
    if (subjects.empty()) subjects.push_back(std::move(subject));
    return subjects;
}

}  // namespace

void Launchers::report(const Line& line, const Match& match, std::optional<Nanos> time) {
    const EventKind kind = match.wording().kind;
    const bool isOfChild = !match["local"].empty() || kind == EventKind::Terminated;
    content_.episode().hasLauncher = content_.episode().hasLauncher || isOfChild;
    for (const Speaker& subject : subjectsOf(content_.speakers[line.speaker], match)) {
        if (++named_ > kMostNamed + line.place)
            throw ReadError("its launchers name over " + formatCount(kMostNamed) +
                            " more processes than it has lines");
        Mention& mention = content_.mention(kind, line, content_.idOf(subject));
        LogEvent& event = mention.event;
        event.stated = time;
        event.code = exitCodeOf(match);
        event.op = opFromName(match["op"]);
        event.timeoutMs = match.number("limit");
        // The kernel's log also tells of other jobs, and Horovod's warning may pass.
        const bool isFromKernel =
            !subject.busId.empty() || (kind == EventKind::HostOutOfMemory && subject.pid);
        event.isFatal = !isFromKernel && (kind != EventKind::Awaited || event.timeoutMs);
        mention.isCertain = isOfChild;
        if (!isOfChild || !subject.pid) continue;
        const Launcher launcher{line.speaker, match["launcher"]};
        children_[launcher][*subject.pid].push_back(&mention);
        if (kind == EventKind::Exit) launcherOf_[{line.speaker, *subject.pid}] = launcher;
    }
}

void Launchers::takeSummaryField(const Line& line, const Match& field) {
    Summary& summary = summaries_[line.speaker];
    Speaker& subject = summary.subject;
    if (!field["time"].empty())
        summary = {.time = content_.timeOf({.body = field["time"]}, SIZE_MAX)};
    if (!field["host"].empty()) subject.host = validUtf8(field["host"]);
    if (!field["rank"].empty())
        std::tie(subject.rank, subject.localRank) =
            std::pair(field.rank("rank"), field.rank("local"));
    if (field["code"].empty()) return;

    content_.episode().hasLauncher = true;
    subject.task = content_.speakers[line.speaker].task;
    subject.isNamed = true;
    subject.pid = field.number("pid");
    summary.last = content_.idOf(subject);
    Mention& mention = content_.mention(EventKind::Exit, line, *summary.last);
    mention.event.stated = summary.time;
    mention.event.code = field.number("code");
    mention.event.isFatal = mention.isCertain = true;
    if (subject.rank && subject.localRank && subject.pid) numberSiblings(line.speaker, subject);
    subject = {};
}

/// torchrun starts its children in order, so pids rise with local ranks. That is believed only
/// where it gives the failed one its place.
void Launchers::numberSiblings(SpeakerId speaker, const Speaker& failed) {
    const int first = *failed.rank - *failed.localRank;
    if (first < 0 || failed.localRank >= kMostOnOneHost) return;
    for (int rank = first; rank < *failed.rank; ++rank)
        content_.idOf({.rank = rank, .isNamed = true, .host = failed.host});

    const auto known = launcherOf_.find({speaker, *failed.pid});
    const auto own = known != launcherOf_.end() ? children_.find(known->second) : children_.end();
    if (own == children_.end()) return;
    const auto children = std::move(children_.extract(own).mapped());
    const auto itself = children.find(*failed.pid);
    if (itself == children.end()) return;
    for (Mention* mention : itself->second) mention->speaker = content_.idOf(failed);
    // With no launcher's pid, the lines of several hosts may be mixed.
    const bool mayBeMixed = known->second.second.empty() && children.size() > 8;
    if (mayBeMixed || std::distance(children.begin(), itself) != *failed.localRank) return;
    Speaker sibling = failed;
    sibling.localRank = 0;
    for (const auto& [pid, mentions] : children) {
        sibling.rank = first + *sibling.localRank;
        sibling.pid = pid;
        if (!isValidRank(*sibling.rank)) return;
        for (Mention* mention : mentions) mention->speaker = content_.idOf(sibling);
        ++*sibling.localRank;
    }
}

std::optional<SpeakerId> Launchers::summarised(SpeakerId speaker) const {
    const auto own = summaries_.find(speaker);
    return own == summaries_.end() ? std::nullopt : own->second.last;
}

}  // namespace ranklane::logs
