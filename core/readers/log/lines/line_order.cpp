#include "core/readers/log/lines/line_order.h"

#include "core/base/errors.h"
#include "core/readers/log/lines/log_clock.h"
#include "core/readers/log/lines/prefixes.h"

namespace ranklane::logs {
namespace {

constexpr std::size_t kLinesToTellOrder = 100;

/// How often the time rises and falls from one line to the next.
struct Trend {
    LogClock clock;
    std::optional<Nanos> last;
    int rises = 0;
    int falls = 0;

    void add(const std::optional<Timestamp>& stamp) {
        if (!stamp || !stamp->midnight) return;
        const Nanos time = clock.resolve(*stamp);
        rises += last && time > clock.caughtUp(*last) ? 1 : 0;
        falls += last && time < clock.caughtUp(*last) ? 1 : 0;
        last = time;
    }
};

bool runsBackwards(std::string_view held) {
    Trend outer;
    Trend inner;
    std::vector<std::string_view> lines;
    for (std::size_t at = 0, end = 0; at < held.size(); at = end + 1) {
        end = std::min(held.find('\n', at), held.size());
        if (end > at) lines.push_back(held.substr(at, end - at));
    }
    std::size_t stamped = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        // A service stamps every line, and the ranks of one file may well be out of order.
        if (i - stamped > 2 + lines.size() / 10) return false;
        Source ignored;
        const Prefixed line = takePrefixes(lines[i].substr(0, lines[i].find('\r')), ignored);
        stamped += line.stamp ? 1 : 0;
        outer.add(line.outerStamp ? line.outerStamp : line.stamp);
        if (line.outerStamp) inner.add(line.stamp);
    }
    const Trend& trend = outer.rises + outer.falls > 0 ? outer : inner;
    return trend.falls >= 2 && trend.falls > 10 * trend.rises;
}

void giveInOrder(std::string_view held, const OnLine& onLine) {
    for (std::size_t at = 0, feed = held.find('\n'); at < held.size();) {
        if (feed < at) feed = held.find('\n', at);
        std::string_view line = held.substr(at, feed - at);
        line = line.substr(0, line.find('\r'));
        at += line.size() + 1;
        onLine(line, at - 1 == feed);
    }
}

}  // namespace

void LineOrder::hold(std::string_view line, bool endsLine, const OnLine& onLine) {
    if (line.empty() && !endsLine) return;
    held_.append(line) += endsLine ? '\n' : '\r';
    if (state_ == State::Open &&
        ((endsLine && ++count_ == kLinesToTellOrder) || held_.size() > LineCutter::kLongestLine))
        decide(onLine);
    if (held_.size() > kLargestNewestFirst)
        throw ReadError(
            "it has its newest line first, and is larger than 256 MiB; reverse it, as with tac");
}

void LineOrder::decide(const OnLine& onLine) {
    state_ = runsBackwards(held_) ? State::NewestFirst : State::OldestFirst;
    if (state_ == State::OldestFirst) giveInOrder(std::exchange(held_, {}), onLine);
}

void LineOrder::finish(const OnLine& onLine) {
    if (state_ == State::Open) decide(onLine);
    if (!held_.empty()) held_.back() = '\n';
    // What one line of the file holds keeps its order.
    for (std::string_view rest = held_; !rest.empty();) {
        const std::size_t start = rest.substr(0, rest.size() - 1).rfind('\n') + 1;
        giveInOrder(rest.substr(start), onLine);
        rest = rest.substr(0, start);
    }
}

}  // namespace ranklane::logs
