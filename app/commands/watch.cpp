#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "app/commands/report.h"
#include "core/base/clocks.h"
#include "core/io/remote_path.h"
#include "core/live/follower.h"
#include "core/live/job_clock.h"
#include "core/record/written_evidence.h"
#include "core/report/finding_text.h"
#include "core/text/strings.h"

namespace ranklane::commands {
namespace {

/// A mere step is told often at first, and then rarely: a job may be watched for weeks.
constexpr Nanos kShortestBetweenSteps = kSecond;
constexpr Nanos kLongestBetweenSteps = 5 * kMinute;

class Watcher {
public:
    explicit Watcher(const Options& options)
        : options_(options),
          paths_(options.paths.begin(), options.paths.end()),
          loading_(loadOptionsOf(options)),
          follower_(remote::sshTo, memoryOf(options).value_or(0)),
          clock_(stallOf(options)) {
        follower_.expectHalfLines();
        // The guard wakes a hundred times a second, which a job's host is spared unless asked.
        if (!options.memory.empty()) guardMemory(options, loading_);
    }

    int run() {
        read();
        if (refusePaths()) return Failed;
        loading_.onProgress = {};
        for (bool isStale = false;; isStale = look()) {
            const std::optional<Nanos> stall = clock_.stall(steadyNow());
            const bool isOver = stall || clock_.hasSettled(steadyNow());
            if (isOver && isStale) {
                read();
                if (!clock_.stall(steadyNow()) && !clock_.hasSettled(steadyNow())) continue;
            }
            if (stall) study_ = studyJob(study_->job().withStall(*stall), clocksOf(options_));
            if (isOver) return end();
            tell();
            sleepFor(pace_.pause());
        }
    }

private:
    /// A folder may stay empty while its job waits in a queue, but a slip must not wait for ever.
    bool refusePaths() const {
        std::vector<PathProblem> refused = study_->job().failed();
        std::erase_if(refused, [](const PathProblem& each) {
            return containsAny(each.message,
                               {"the folder is empty", "it holds no file that Ranklane can read",
                                "it is empty", "it is text, but"});
        });
        std::erase_if(refused, [this](const PathProblem& each) {
            return !study_->job().empty() && std::ranges::count(options_.paths, each.path) == 0;
        });
        printFailures(refused);
        return !refused.empty();
    }

    void read() {
        const Nanos start = steadyNow();
        Reloaded result = follower_.read(paths_, study_->job(), stamps_, loading_);
        stamps_ = std::move(result.stamps);
        everyPathRead_ = result.everyPathRead;
        study_ = studyJob(std::move(result.job), clocksOf(options_));
        clock_.take(*study_, steadyNow(), epochNow());
        pace_.noteRead(start, steadyNow());
    }

    /// Returns whether the study lags behind the files.
    bool look() {
        const Nanos start = steadyNow();
        const Glance glance = follower_.glance(paths_, stamps_);
        pace_.noteGlance(start, steadyNow());
        clock_.take(glance, steadyNow());
        if (std::exchange(problem_, glance.problem) != glance.problem && !problem_.empty())
            complain(problem_);
        if (glance.isHopeless) throw ReadError("the job can no longer be watched");
        if (!pace_.isTimeToRead(glance, steadyNow())) return glance.hasChanged;
        read();
        return false;
    }

    std::string state() const {
        const Diagnosis& diagnosis = study_->diagnosis;
        std::string state = describeVerdict(*study_) +
                            std::string(diagnosis.outcome ? nameOf(*diagnosis.outcome) : "");
        for (const Finding& each : diagnosis.findings) state += nameOf(each.kind);
        return state;
    }

    void tell() {
        const Nanos now = steadyNow();
        const bool isNews = std::exchange(toldState_, state()) != state();
        const Nanos spacing =
            std::clamp((now - startedAt_) / 4, kShortestBetweenSteps, kLongestBetweenSteps);
        if (!isNews && (clock_.lastStep() == toldStep_ || now - toldAt_ < spacing)) return;
        std::tie(toldStep_, toldAt_) = std::pair(clock_.lastStep(), now);
        if (options_.json)
            return reportOfVerdict(study_, nullptr, clock_.lastStep()).printAsJsonLine();

        const auto& findings = study_->diagnosis.findings;
        std::vector<std::string> parts = {study_->job().empty() ? "no log yet"
                                                                : clock_.describe(now)};
        if (!study_->job().empty() && isNews &&
            (parts.front().empty() || !std::ranges::all_of(findings, &Finding::isLackOfEvidence)))
            parts.push_back(headlineOf(*study_));
        std::erase(parts, "");
        if (!parts.empty())
            printOut(printable(fmt::format("{}  {}\n", record::stampOf(epochNow()).substr(11, 8),
                                           fmt::join(parts, " · "))));
    }

    int end() const {
        printFailures(study_->job().failed());
        if (options_.json)
            reportOfVerdict(study_, nullptr, study_->diagnosis.lastStep).printAsJsonLine();
        else if (!study_->job().empty())
            printOut(printable(describeFindings(*study_, nullptr) + "\n" +
                               describeVerdict(*study_) + "\n"));
        return everyPathRead_ && !study_->job().empty() ? statusOf(study_->diagnosis.verdict)
                                                        : Failed;
    }

    const Options& options_;
    Follower::Paths paths_;
    LoadOptions loading_;
    Follower follower_;
    FollowingPace pace_;
    JobClock clock_;
    StudyPointer study_ = std::make_shared<const Study>();
    FileStamps stamps_;
    bool everyPathRead_ = true;
    std::string problem_;
    std::string toldState_;
    std::optional<std::int64_t> toldStep_;
    Nanos startedAt_ = steadyNow();
    Nanos toldAt_ = 0;
};

}  // namespace

int watch(const Options& options) {
    return Watcher(options).run();
}

}  // namespace ranklane::commands
