#include "app/commands/command.h"

#include <fmt/format.h>
#include <unistd.h>

#include "core/text/units.h"
#include "core/writers/tables.h"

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

LoadOptions loadOptionsOf(const Options& options) {
    LoadOptions loading{.budget = std::make_shared<MemoryBudget>(
                            memoryOf(options).value_or(MemoryBudget::defaultBytes()))};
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

void printFailures(const std::vector<PathProblem>& failed) {
    for (const PathProblem& problem : failed)
        fmt::print(stderr, "ranklane: {}: {}\n", problem.path, problem.message);
}

Loaded load(const std::vector<std::string>& paths, const Options& options) {
    const LoadOptions loading = loadOptionsOf(options);
    LoadResult result = loadJob({paths.begin(), paths.end()}, loading);
    printFailures(result.job.failed());
    if (result.job.empty()) printFailures(result.job.skipped());
    if (const std::string problem = loading.budget->problem(); !problem.empty())
        fmt::print(stderr, "ranklane: the memory budget is not kept: {}\n", problem);
    const Exit status = result.everyPathRead && !result.job.empty() ? Done : Failed;
    return {studyJob(std::move(result.job), {.automatic = options.clocks == "aligned"}), status};
}

ExportChoice choiceOf(const Study& study, const Options& options) {
    ExportChoice choice;
    if (!options.from.empty()) choice.range.start = timeOf(study, options.from, "--from");
    if (!options.to.empty()) choice.range.end = timeOf(study, options.to, "--to");
    if (choice.range.length() == 0 && !options.to.empty())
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

void Report::addValue(std::string_view key, const std::string& json) {
    entries_.push_back({std::string(key), json});
}

void Report::addTable(std::string_view key, std::string_view heading, Table table,
                      std::size_t mostTextRows) {
    if (!heading.empty() && table.rowCount > 0) {
        entries_.push_back({std::string(key),
                            {},
                            std::move(table),
                            std::exchange(text_, {}),
                            std::string(heading),
                            mostTextRows});
    } else {
        entries_.push_back({std::string(key), {}, std::move(table)});
    }
}

void Report::addProblems(const std::vector<PathProblem>& failed,
                         const std::vector<PathProblem>& skipped) {
    addTable("failed", "", problemsTable(failed));
    addTable("skipped", "", problemsTable(skipped));
}

std::string Report::asText() const {
    std::string text;
    for (const Entry& entry : entries_) {
        if (!entry.table || entry.heading.empty()) continue;
        text += entry.textBefore;
        text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n", entry.heading,
                            tableAsText(*entry.table, entry.mostTextRows));
    }
    return text + text_;
}

std::string Report::asJson() const {
    std::string json = "{\n  \"schema\": 1";
    for (const Entry& entry : entries_)
        json += fmt::format(",\n  \"{}\": {}", entry.key,
                            entry.table ? tableAsJson(*entry.table) : entry.json);
    return json + "\n}\n";
}

std::string Report::asCsv(const std::string& key) const {
    const auto firstWithRows =
        std::ranges::find_if(entries_, [](const Entry& entry) { return !entry.heading.empty(); });
    if (key.empty() && firstWithRows != entries_.end()) return asCsv(firstWithRows->key);
    std::vector<std::string_view> keys;
    for (const Entry& entry : entries_) {
        if (!entry.table) continue;
        if (key.empty() || entry.key == key) return tableAsCsv(*entry.table);
        keys.emplace_back(entry.key);
    }
    throw UsageError(fmt::format("--table {}: choose one of {}", key, fmt::join(keys, ", ")));
}

void Report::print(const Options& options) const {
    std::string all;
    if (options.csv)
        all = asCsv(options.table);
    else
        all = options.json ? asJson() : asText();
    if (std::fwrite(all.data(), 1, all.size(), stdout) != all.size() || std::fflush(stdout) != 0) {
        throw WriteError("cannot write the report: " + std::generic_category().message(errno));
    }
}

}  // namespace ranklane::commands
