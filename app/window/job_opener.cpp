#include "app/window/job_opener.h"

#include <fmt/format.h>

#include <QStandardPaths>

#include <chrono>
#include <mutex>

#include "core/demo/demo.h"
#include "core/stored/v1/view_keys.h"
#include "widgets/text.h"

namespace ranklane {
namespace {

using Clock = std::chrono::steady_clock;

/// Collects traces as they come, and says when it is time to show them again. The pause grows
/// with their number, so that previews stay a small part of the work.
class Previews {
public:
    explicit Previews(const Job* base) {
        if (base != nullptr) traces_ = base->traces();
    }

    StudyPointer add(const std::shared_ptr<const Trace>& trace) {
        std::unique_lock lock(mutex_);
        traces_.push_back(trace);
        if (Clock::now() < due_) return nullptr;
        due_ = Clock::now() + std::chrono::milliseconds(300 + traces_.size());
        return previewJob(Job(traces_));
    }

private:
    std::mutex mutex_;
    std::vector<std::shared_ptr<const Trace>> traces_;
    Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(250);
};

QString describeProblems(const std::vector<PathProblem>& problems) {
    constexpr std::size_t kMostShown = 3;
    std::string text;
    for (const PathProblem& problem :
         std::span(problems).first(std::min(problems.size(), kMostShown))) {
        text += fmt::format("{}Cannot open {}: {}", text.empty() ? "" : "\n", problem.path,
                            problem.message);
    }
    return qs(problems.size() > kMostShown
                  ? fmt::format("{}\n… and {} more.", text, problems.size() - kMostShown)
                  : text);
}

}  // namespace

JobOpener::JobOpener(Workspace& workspace, std::shared_ptr<MemoryBudget> budget)
    : workspace_(workspace), budget_(std::move(budget)), loading_([this](const QString& message) {
          cancel();
          emit workspace_.failed(message);
      }) {}

void JobOpener::open(Paths paths, Mode mode, HostList hosts) {
    if (paths.empty()) return;
    for (std::filesystem::path& path : paths) {
        std::error_code ignored;
        path = std::filesystem::absolute(path, ignored).lexically_normal();
    }
    if (mode == Mode::Add && busy() && request_.mode != Mode::Baseline) {
        paths.insert(paths.begin(), request_.paths.begin(), request_.paths.end());
        mode = request_.mode;
        hosts = request_.hosts;
    }
    start({std::move(paths), mode, std::move(hosts)}, {});
}

void JobOpener::addHosts(const std::filesystem::path& file) {
    if (busy()) return emit workspace_.failed("Add the hosts when all files have been read.");
    loading_.run(
        [file, study = workspace_.scene().study](const CancelToken&) {
            return studyJob(study->job().withHosts(readHostList(file)), study->clockChoice);
        },
        [this](StudyPointer study) { workspace_.setStudy(std::move(study), true); });
}

void JobOpener::openDemo() {
    const std::filesystem::path folder =
        toPath(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) /
        "ranklane" / "Simulated job";
    start({{folder}}, [folder] { demo::writeJob(folder); });
}

LoadOptions JobOpener::optionsFor(const CancelToken& token, const std::shared_ptr<const Job>& base,
                                  bool withPreviews) {
    // These run on the loading threads, and reach this object only through `post`.
    LoadOptions options{.cancel = token, .budget = budget_};
    options.onProgress = [this, token, shown = -1](const LoadProgress& progress) mutable {
        const auto permille = static_cast<int>(1000 * progress.bytesRead /
                                               std::max<std::uint64_t>(1, progress.bytesInAll));
        if (std::exchange(shown, permille) == permille) return;
        const std::string text =
            progress.filesInAll == 1
                ? "Reading…"
                : fmt::format("Reading: {} of {} files", progress.filesDone, progress.filesInAll);
        Background::post(token, [this, permille, text] { emit progressed(permille, qs(text)); });
    };
    if (!withPreviews) return options;
    options.onTrace = [this, token, previews = std::make_shared<Previews>(base.get())](
                          const std::shared_ptr<const Trace>& trace) {
        if (const StudyPointer study = previews->add(trace))
            Background::post(token, [this, study] { preview(study); });
    };
    return options;
}

void JobOpener::start(const Request& request, const std::function<void()>& prepare) {
    loading_.cancel();
    putBack();
    request_ = request;
    const auto base = request.mode == Mode::Add ? workspace_.study().jobPointer : nullptr;
    const CancelToken token;
    loading_.run(
        [request, prepare, base, options = optionsFor(token, base, request.mode != Mode::Baseline),
         clocks = base ? workspace_.study().clockChoice : ClockChoice()](const CancelToken&) {
            if (prepare) prepare();
            Outcome outcome{.paths = request.paths};
            if (request.paths.size() == 1 && isSavedView(request.paths.front())) {
                try {
                    outcome.view = readSavedView(request.paths.front());
                    outcome.paths = outcome.view->paths;
                } catch (const ReadError& error) {
                    return Outcome{.problems = {{request.paths.front().string(), error.what()}}};
                }
            }
            LoadOptions withNames = options;
            withNames.hosts = request.hosts;
            try {
                withNames.kernels = usersKernelNames();
            } catch (const ReadError& error) {
                return Outcome{.problems = {{"Kernel names", error.what()}}};
            }
            LoadResult result = loadJob(outcome.paths, withNames);
            outcome.problems = result.job.failed();
            // With nothing to show, there are no import notes to say why each file was passed over.
            if (result.job.empty())
                outcome.problems.insert(outcome.problems.end(), result.job.skipped().begin(),
                                        result.job.skipped().end());
            if (outcome.view) outcome.view = v1::withCurrentKeys(*outcome.view, result.job);
            if (!result.job.empty())
                outcome.study = studyJob(base ? combine(*base, result.job) : std::move(result.job),
                                         outcome.view ? outcome.view->clocks : clocks);
            return outcome;
        },
        [this](const Outcome& outcome) { finish(outcome); }, token);
    emit busyChanged(true);
    emit progressed(0, "Reading…");
}

void JobOpener::preview(StudyPointer study) {
    const bool sameJob = earlier_ || request_.mode == Mode::Add;
    if (!earlier_) earlier_ = {workspace_.scene().study, workspace_.savedView()};
    workspace_.setStudy(std::move(study), sameJob);
}

void JobOpener::finish(const Outcome& outcome) {
    emit busyChanged(false);
    if (!outcome.study) {
        putBack();
    } else if (request_.mode == Mode::Baseline) {
        baselinePaths_ = outcome.paths;
        emit baselineOpened(outcome.study, describePaths(outcome.paths));
    } else {
        showJob(outcome);
        if (outcome.view) open(outcome.view->baseline, Mode::Baseline);
        if (outcome.study->job().filesAreFarApart() && outcome.study->periods.size() == 1)
            emit workspace_.failed(qs(Job::kFarApartNote));
    }
    if (!outcome.problems.empty())
        emit workspace_.failed(describeProblems(outcome.problems));
    else if (const std::string problem = budget_->problem(); !problem.empty())
        emit workspace_.failed(qs(problem));
}

void JobOpener::showJob(const Outcome& outcome) {
    if (request_.mode == Mode::Replace) paths_.clear();
    for (const std::filesystem::path& path : outcome.paths) {
        const bool failed =
            std::ranges::count(outcome.problems, path.string(), &PathProblem::path) > 0;
        if (!failed && std::ranges::count(paths_, path) == 0) paths_.push_back(path);
    }
    workspace_.setStudy(outcome.study, earlier_ || request_.mode == Mode::Add);
    earlier_.reset();
    const std::vector<int>& culprits = outcome.study->diagnosis.culprits;
    const auto culprit =
        culprits.empty() ? std::nullopt : outcome.study->job().slotOfRank(culprits.front());
    if (outcome.view) {
        workspace_.restore(*outcome.view);
    } else if (culprit && workspace_.scene().scroll == 0) {
        emit workspace_.revealRank(*culprit);
    }
    emit opened(outcome.view ? request_.paths : paths_);
}

void JobOpener::putBack() {
    const std::optional<Earlier> earlier = std::exchange(earlier_, {});
    if (!earlier) return;
    workspace_.setStudy(earlier->study, false);
    workspace_.restore(earlier->view);
}

void JobOpener::cancel() {
    loading_.cancel();
    putBack();
    emit busyChanged(false);
}

void JobOpener::close() {
    cancel();
    paths_.clear();
    workspace_.setStudy(std::make_shared<Study>(), false);
}

}  // namespace ranklane
