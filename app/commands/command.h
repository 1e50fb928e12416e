#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "core/analysis/detail/detail_walk.h"
#include "core/analysis/replay/explanation.h"
#include "core/analysis/study/study.h"
#include "core/demo/simulation.h"
#include "core/load/loader.h"
#include "core/report/trace_export.h"

/// What the commands share. Each has a file of its own, and returns the exit status.
namespace ranklane::commands {

enum Exit : std::uint8_t { Done = 0, FaultFound = 1, Failed = 2, Undecided = 3 };

struct Options {
    std::vector<std::string> paths;
    std::string output;
    std::string memory;
    std::string hosts;
    std::vector<std::string> rules;
    std::string zone;
    std::optional<std::uint32_t> launch;  ///< From 1.
    std::string clocks = "aligned";
    bool json = false;
    bool csv = false;
    std::string table;
    std::string from;
    std::string to;
    std::string ranks;
    std::string size = "1600x900";
    std::string theme = "light";
    bool allLanes = false;
    bool expand = false;
    std::string shard;
    std::string likePeers;
    std::vector<std::string> speedUps;
    bool quick = false;
    std::string failOver;
    std::string sql;
    std::string fault;
    std::string stall;
    bool stopsOnStall = false;
    bool omitsOutput = false;
    bool omitsReport = false;
    std::vector<std::string> command;
    std::optional<int> pid;
    std::optional<int> profiledSteps;
    bool drawsEachStep = true;     ///< No flag: a command that shows no slices clears it.
    bool keepsDumpDetail = true;   ///< No flag: a command that needs only summaries clears it.
    bool reportsLaunches = false;  ///< No flag: the command itself says which launch it read.
};

class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Empty unless `--memory` was given.
std::optional<std::size_t> memoryOf(const Options& options);
/// Empty unless `--stall` was given.
std::optional<Nanos> stallOf(const Options& options);
ClockChoice clocksOf(const Options& options);
/// From `--rules`, the settings folder and `--zone`.
LogOptions logOptionsOf(const Options& options);

/// With a budget, and with progress on standard error if that is a terminal.
LoadOptions loadOptionsOf(const Options& options);
/// From now on, the process keeps to its budget or ends with a message.
void guardMemory(const Options& options, LoadOptions& loading);
/// Shows on standard error, if that is a terminal, how far `activity` has come.
Watch watchOnTerminal(std::string activity);
/// On standard error, safe for a terminal.
void complain(std::string_view message);
void printFailures(const std::vector<PathProblem>& failed);

struct Loaded {
    StudyPointer study;
    /// The status that the command must end with, whatever it finds.
    Exit status = Done;
};
/// Loads as the window does, and says on standard error what failed.
Loaded load(const std::vector<std::string>& paths, const Options& options);
/// From `--from`, `--to` and `--ranks`.
ExportChoice choiceOf(const Study& study, const Options& options);

/// False in a build without Qt, where a ticket has no picture, and the window and `screenshot`
/// refuse.
bool canDraw();
std::string htmlTicket(const StudyPointer& study, const ExplanationPointer& explanation);
/// With a `plan`, it opens that simulated job.
int openWindow(const Options& options, const demo::JobPlan* plan = nullptr);
int screenshot(const Options& options);

int demo(const Options& options);
int info(const Options& options);
int collectives(const Options& options);
int diagnose(const Options& options);
int explainSlowness(const Options& options);
int stats(const Options& options);
int history(const Options& options);
int operators(const Options& options);
int memory(const Options& options);
int query(const Options& options);
int compare(const Options& options);
int exportTrace(const Options& options);
int index(const Options& options);
int watch(const Options& options);
int recordJob(const Options& options);
int collect(const Options& options);
int serve(const Options& options);

/// Runs a command on the other host that holds all its paths, so that only its answer crosses the
/// network. `words` are its name and its flags. Empty where it has to run here.
std::optional<int> runOnOtherHost(const std::vector<std::string>& words, const Options& options);

/// With this set, the program is the one that ssh runs to ask the user something.
inline constexpr const char* kAskingVariable = "RANKLANE_ASKS_FOR_SSH";
int askForSsh(const std::string& prompt);

}  // namespace ranklane::commands
