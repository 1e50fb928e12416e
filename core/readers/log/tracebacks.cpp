#include "core/readers/log/tracebacks.h"

#include <re2/re2.h>

namespace ranklane::logs {
namespace {

/// Only what reaches the top of a process has such a frame outermost.
bool reachedTop(const StackFrame& outermost) {
    return isOneOf(outermost.function,
                   {"<module>", "_run_module_as_main", "_bootstrap", "_wrap"}) ||
           contains(outermost.file, "elastic/multiprocessing/errors");
}

std::string_view typeOfException(std::string_view text) {
    return text.substr(0, text.find(':'));
}

}  // namespace

StackFrame frameOf(const Match& match) {
    return {validUtf8(match["function"]), validUtf8(match["file"]),
            parseNumber<int>(match["line"]).value_or(0)};
}

bool Tracebacks::take(const Line& line, const Recognition& found,
                      std::optional<SpeakerId> summarised) {
    if (const auto start = found.first(Role::TracebackStart)) {
        State& state = states_[line.speaker];
        // One process prints one at a time, so an open one was cut off.
        if (content_.speakers[line.speaker].rank) state.open = 0;
        if (state.open++ == 0) {
            state.outermostFirst.clear();
            state.interleaved.clear();
        }
        state.isOriginal = !(*start)["original"].empty();
        state.isSummary = !(*start)["summary"].empty();
        state.subject = (state.isSummary ? summarised : std::exchange(state.nextSubject, {}))
                            .value_or(line.speaker);
        state.margin = start->start();
        return true;
    }
    if (const auto child = found.first(Role::ChildRaised)) {
        Speaker subject = content_.speakers[line.speaker].neighbour();
        subject.localRank = child->rank("local");
        states_[line.speaker].nextSubject = content_.idOf(subject);
        return true;
    }
    if (found.has(Role::Harmless)) return states_[line.speaker].isHarmless = true;
    if (found.has(Role::Chained)) return states_[line.speaker].isChained = true;
    const auto own = states_.find(line.speaker);
    if (own == states_.end() || own->second.open == 0) return false;
    State& state = own->second;
    if (const auto frame = found.first(Role::TracebackFrame)) {
        state.margin = frame->start() - std::min<std::size_t>(2, frame->start());
        if (state.outermostFirst.size() == 2 * kMostFrames)
            state.outermostFirst.erase(state.outermostFirst.begin() + 1,
                                       state.outermostFirst.begin() + kMostFrames);
        state.outermostFirst.push_back(frameOf(*frame));
        return true;
    }
    // A line of source code may quote any wording.
    return line.body.substr(std::min(state.margin, line.body.size())).starts_with("    ");
}

std::optional<Tracebacks::Raised> Tracebacks::end(const Line& line) {
    static const RE2 kException(
        R"((?:(?:[\w<>]+\.)+[A-Z_]\w+|(?:\w+\.)+(?:error|timeout|gaierror)|_?[A-Z]+[a-z\d]*[A-Z]+[a-z]\w*|Exception|Error)(?::.*)?)",
        RE2::Latin1);
    const auto own = states_.find(line.speaker);
    if (own == states_.end() || own->second.open == 0) return std::nullopt;
    State& state = own->second;
    const std::string_view text = line.body.substr(std::min(state.margin, line.body.size()));
    if (!RE2::FullMatch({text.data(), text.size()}, kException)) return std::nullopt;

    --state.open;
    const Stack& frames = state.outermostFirst;
    const Speaker& speaker = content_.speakers[line.speaker];
    // PyTorch labels a traceback only in its hook for exceptions that nobody caught.
    const bool isAtTop = !frames.empty() && reachedTop(frames.front());
    const bool isCertain =
        state.subject != line.speaker || (isAtTop && speaker.rank && state.margin == 0);
    const bool isHarmless = std::exchange(state.isHarmless, false);
    return Raised{state.subject,
                  state.margin,
                  builder_.stack(Stack(frames.rbegin(), frames.rend())),
                  !isHarmless && (isCertain || isAtTop),
                  !isHarmless && isCertain,
                  std::exchange(state.isChained, false) ? state.last : nullptr,
                  state.isOriginal ? state.last : nullptr};
}

void Tracebacks::remember(SpeakerId speaker, Mention* mention) {
    State& state = states_[speaker];
    state.last = mention;
    if (mention == nullptr) return;
    state.interleaved.push_back(mention);
    // Frames that are mixed can be trusted only if all ended alike.
    Mention& first = *state.interleaved.front();
    if (&first != mention &&
        (first.event.stack == kNone ||
         typeOfException(first.event.text) != typeOfException(mention->event.text))) {
        for (Mention* each : state.interleaved) each->event.stack = kNone;
        state.interleaved.resize(1);
    }
}

}  // namespace ranklane::logs
