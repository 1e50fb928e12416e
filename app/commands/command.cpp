#include "app/commands/command.h"

#include <fmt/format.h>
#include <unistd.h>

#include "core/io/remote_path.h"
#include "core/live/follower.h"
#include "core/report/finding_text.h"
#include "core/stored/saved_view.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::commands {
namespace {

Nanos timeOf(const Study& study, const std::string& text, std::string_view flag) {
    const auto time = parseDuration(text);
    if (!time)
        throw UsageError(fmt::format(
            "{} {}: give a time from the job's start, such as 1.5s, 200ms or 40us", flag, text));
    return *time >= kEarliestWallClock ? *time : study.extent.start + *time;
}

}  // namespace

std::optional<std::size_t> memoryOf(const Options& options) {
    if (options.memory.empty()) return std::nullopt;
    const auto bytes = parseByteSize(options.memory);
    if (!bytes)
        throw UsageError(
            fmt::format("--memory {}: give a size such as 512M or 8G", options.memory));
    return static_cast<std::size_t>(*bytes);
}

std::optional<Nanos> stallOf(const Options& options) {
    if (options.stall.empty()) return std::nullopt;
    // Elsewhere a bare number is nanoseconds, which nobody means here.
    const auto time =
        parseDuration(isDigit(options.stall.back()) ? options.stall + "s" : options.stall);
    if (!time || *time < kSecond)
        throw UsageError(fmt::format(
            "--stall {}: give a time of a second or more, such as 90s or 10m", options.stall));
    return time;
}

ClockChoice clocksOf(const Options& options) {
    return {.automatic = options.clocks != "recorded", .lineUpStarts = options.clocks == "starts"};
}

LogOptions logOptionsOf(const Options& options) {
    LogOptions logs{rules::RuleBook::withUsersRules({options.rules.begin(), options.rules.end()})};
    if (options.zone.empty()) return logs;
    logs.zone = Zone::named(options.zone);
    if (!logs.zone)
        throw UsageError(
            fmt::format("--zone {}: give a zone such as Asia/Tokyo, UTC or -08:00", options.zone));
    return logs;
}

LoadOptions loadOptionsOf(const Options& options) {
    LoadOptions loading{.budget = std::make_shared<MemoryBudget>(
                            memoryOf(options).value_or(MemoryBudget::defaultBytes()))};
    loading.keepsDumpDetail = options.keepsDumpDetail;
    loading.kernels = usersKernelNames();
    loading.logs = logOptionsOf(options);
    loading.logs.drawsEachStep = options.drawsEachStep;
    if (!options.hosts.empty()) loading.hosts = readHostList(options.hosts);
    if (isatty(STDERR_FILENO) == 0) return loading;
    loading.onProgress = [shown = std::uint64_t{0}](const LoadProgress& progress) mutable {
        const std::uint64_t percent =
            100 * progress.bytesRead / std::max<std::uint64_t>(1, progress.bytesInAll);
        if (progress.filesDone == progress.filesInAll)
            fmt::print(stderr, "\r\x1b[K");
        else if (std::exchange(shown, percent) != percent)
            fmt::print(stderr, "\rReading: {}%, {} of {} files", percent, progress.filesDone,
                       progress.filesInAll);
    };
    return loading;
}

Watch watchOnTerminal(std::string activity) {
    Watch watch;
    if (isatty(STDERR_FILENO) == 0) return watch;
    watch.onProgress = [activity = std::move(activity), shown = 0](double share) mutable {
        const auto percent = static_cast<int>(100 * share);
        if (percent == 100)
            fmt::print(stderr, "\r\x1b[K");
        else if (std::exchange(shown, percent) != percent)
            fmt::print(stderr, "\r{}: {}%", activity, percent);
    };
    return watch;
}

void complain(std::string_view message) {
    std::fputs(("ranklane: " + printable(message) + "\n").c_str(), stderr);
}

void printFailures(const std::vector<PathProblem>& failed) {
    for (const PathProblem& problem : failed) complain(problem.path + ": " + problem.message);
}

Loaded load(const std::vector<std::string>& paths, const Options& options) {
    LoadOptions loading = loadOptionsOf(options);
    guardMemory(options, loading);
    LoadResult result;
    if (std::ranges::any_of(
            paths, [](const std::string& path) { return RemotePath::of(path).has_value(); })) {
        Reloaded far = Follower(remote::sshTo, memoryOf(options).value_or(0))
                           .read({paths.begin(), paths.end()}, {}, {}, loading);
        result = {std::move(far.job), far.everyPathRead};
    } else {
        result = loadJob({paths.begin(), paths.end()}, loading);
    }
    if (options.launch && !result.job.empty()) {
        if (*options.launch > result.job.launches().size())
            throw UsageError(fmt::format("--launch {}: the files are of only {}", *options.launch,
                                         result.job.launches().size()));
        result.job = result.job.withLaunch(*options.launch - 1);
    }
    printFailures(result.job.failed());
    if (result.job.empty()) printFailures(result.job.skipped());
    if (result.job.empty() && paths.size() == 1 && isSavedView(paths.front()))
        complain("that is a saved view, which only the window opens; name the job's files instead");
    if (const std::string problem = loading.budget->problem(); !problem.empty()) complain(problem);
    const Exit status = result.everyPathRead && !result.job.empty() ? Done : Failed;
    // Never freed: taking a large job apart at the exit would cost a tenth of the time.
    static auto& kept = *new std::vector<StudyPointer>;
    kept.push_back(studyJob(std::move(result.job), clocksOf(options)));
    const Job& job = kept.back()->job();
    if (!options.reportsLaunches && !options.launch && job.files().size() < job.allTraces().size())
        complain(describeLaunches(*kept.back()));
    return {kept.back(), status};
}

ExportChoice choiceOf(const Study& study, const Options& options) {
    ExportChoice choice;
    if (!options.from.empty()) choice.range.start = timeOf(study, options.from, "--from");
    if (!options.to.empty()) choice.range.end = timeOf(study, options.to, "--to");
    if (choice.range.end <= choice.range.start && !options.to.empty())
        throw UsageError("--to must be later than --from");
    if (!choice.range.touches(study.view))
        throw UsageError(fmt::format("--from and --to lie outside the job, which lasts {}",
                                     formatDuration(study.extent.length())));
    if (options.ranks.empty()) return choice;
    const auto wanted = parseRanks(options.ranks);
    if (!wanted)
        throw UsageError(fmt::format("--ranks {}: give ranks such as 0-3,7", options.ranks));
    for (RankSlot slot = 0; slot < study.job().ranks().size(); ++slot) {
        if (std::ranges::binary_search(*wanted, study.job().ranks()[slot].number.value_or(-1)))
            choice.ranks.push_back(slot);
    }
    if (choice.ranks.empty()) {
        const std::vector<int> known = study.job().rankNumbers();
        throw UsageError(
            fmt::format("--ranks {}: the job has {}", options.ranks,
                        known.empty() ? "no known ranks" : "only " + nameRanks(known)));
    }
    return choice;
}

}  // namespace ranklane::commands
