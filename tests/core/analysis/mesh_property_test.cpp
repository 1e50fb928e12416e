#include <iostream>

#include "core/load/copies.h"
#include "core/report/finding_text.h"
#include "tests/simulation/mesh_files.h"
#include "tests/support/fixtures.h"

namespace ranklane::testing {
namespace {

using simulation::Fault;
using simulation::MeshJob;

/// What has become of the job's files.
enum class Folder : std::uint8_t {
    Whole,
    WithCopy,
    OneDropped,
    OneStale,  ///< Left by a run an hour before.
    Redumped,  ///< One rank has an earlier dump as well.
    MidRun,    ///< Taken at different moments, before the fault.
    Profiles,
    ProfilesButOne,
};
constexpr int kFolders = 8;

struct Case {
    explicit Case(unsigned number)
        : seed(number),
          job(seed, static_cast<Fault>(seed % simulation::kFaults)),
          folder(static_cast<Folder>(seed / simulation::kFaults % kFolders)),
          random(seed + 1),
          odd(static_cast<int>(random() % static_cast<unsigned>(job.habits.world()))) {
        const bool finishes = job.fault == Fault::None || job.fault == Fault::SlowGpu;
        if (!finishes && isProfiled()) folder = isWhole() ? Folder::Whole : Folder::OneDropped;
    }

    bool isProfiled() const { return folder >= Folder::Profiles; }
    bool isWhole() const {
        return folder == Folder::Whole || folder == Folder::WithCopy ||
               folder == Folder::Redumped || folder == Folder::Profiles;
    }

    std::vector<TracePointer> filesOf(int rank, Nanos midRun) {
        const bool isOdd = rank == odd;
        const std::string name = fmt::format("job/rank_{}", rank);
        const Nanos timedOut = job.span.end + 601 * kSecond;
        if (isOdd && (folder == Folder::OneDropped || folder == Folder::ProfilesButOne)) return {};
        if (isProfiled()) return {read(profileOf(job, rank, random() % 4), name)};
        if (isOdd && folder == Folder::OneStale)
            return {read(dumpOf(job, rank, timedOut, -3600 * kSecond), name)};
        if (job.fault == Fault::Dies && rank == job.culprit) return {};
        std::vector<TracePointer> files = {read(dumpOf(job, rank, timedOut), name)};
        if (isOdd && folder == Folder::WithCopy)
            files.push_back(read(dumpOf(job, rank, timedOut), name + " (1)"));
        if (isOdd && folder == Folder::Redumped)
            files.push_back(read(dumpOf(job, rank, midRun), "early/" + name));
        return files;
    }

    StudyPointer study() {
        const Nanos midRun = job.span.start + job.span.length() / 1000 * (200 + random() % 250);
        if (folder == Folder::MidRun) return studyOfMidRun(midRun);
        std::vector<TracePointer> traces;
        for (int rank = 0; rank < job.habits.world(); ++rank)
            std::ranges::move(filesOf(rank, midRun), std::back_inserter(traces));
        std::vector<PathProblem> skipped;
        dropCopies(traces, skipped);
        return studyOf(traces);
    }

    StudyPointer studyOfMidRun(Nanos first) {
        using namespace std::chrono;
        const TempFolder files;
        for (int rank = 0; rank < job.habits.world(); ++rank) {
            const Nanos moment = first + random() % 20 * kMillisecond;
            const auto path = files.write(fmt::format("rank_{}", rank), dumpOf(job, rank, moment));
            const sys_time<nanoseconds> written(
                nanoseconds(moment + (keepsFileTimes() ? 0 : 3600 * kSecond)));
            std::filesystem::last_write_time(path, file_clock::from_sys(written));
        }
        return studyOf(files.path());
    }

    bool keepsFileTimes() const { return odd % 2 == 0; }

    /// Without timing, a GPU that is stalled before a call looks as if it were inside.
    bool isUntimedStall() const { return job.fault == Fault::GpuStalls && !job.habits.timing; }

    /// Whether another fault, or none, could have left the very same files.
    bool isDeceptive() const {
        if (folder == Folder::MidRun) return !keepsFileTimes();
        return isUntimedStall() && !isWhole();
    }

    /// Whether the files hold what it takes to find the fault.
    bool isTelling() const {
        if (!isWhole() || job.fault == Fault::None || isUntimedStall()) return false;
        const bool hasDurations =
            job.habits.timing && !job.habits.activeOnly && job.habits.bufferSize > 100;
        return job.fault != Fault::SlowGpu || isProfiled() || hasDurations;
    }

    unsigned seed;
    MeshJob job;
    Folder folder;
    std::mt19937 random;
    int odd;  ///< The rank whose file it happens to.
};

Verdict verdictFor(Fault fault) {
    if (fault == Fault::None) return Verdict::Healthy;
    if (fault == Fault::SlowGpu) return Verdict::Straggler;
    return fault >= Fault::WrongOp ? Verdict::Mismatch : Verdict::Hang;
}

std::string outcomeOf(const Diagnosis& diagnosis, const Ranks& culprit) {
    std::string outcome = "nobody";
    for (const Finding& finding : diagnosis.findings) {
        if (finding.ranks.empty()) continue;
        if (finding.isSure && finding.ranks != culprit) return "an innocent rank";
        const bool holds = !culprit.empty() && std::ranges::includes(diagnosis.culprits, culprit);
        if (!holds) return "an innocent rank";
        outcome = diagnosis.culprits == culprit ? "the culprit" : "suspects with the culprit";
    }
    return outcome;
}

std::string describe(const Case& own, const Study& study) {
    const simulation::Habits& habits = own.job.habits;
    std::string text = fmt::format(
        "seed {}: fault {} on {}, folder {} at {}, mesh {}×{}×{}, batched {:d}, old {:d}, early "
        "{:d}, "
        "ahead {:d}, timing {:d}, active {:d}, buffer {}.",
        own.seed, static_cast<int>(own.job.fault), own.job.culprit, static_cast<int>(own.folder),
        own.odd, habits.tensor, habits.data, habits.stages, habits.batchesSends,
        habits.oldNumbering, habits.postsEarly, habits.runsAhead, habits.timing, habits.activeOnly,
        habits.bufferSize);
    for (const Finding& finding : study.diagnosis.findings)
        text += " " + wordFinding(study, finding).message;
    return text;
}

#ifdef SLOW_BUILD
constexpr unsigned kJobs = 128;
#else
constexpr unsigned kJobs = 2048;
#endif

}  // namespace

TEST_CASE("No simulated mesh blames an innocent rank and whole evidence finds the culprit") {
    const char* asked = std::getenv("RANKLANE_JOBS");
    const unsigned jobs = parseNumber<unsigned>(asked == nullptr ? "" : asked).value_or(kJobs);
    std::map<std::string, int> tally;
    unsigned deceived = 0;
    for (unsigned seed = 0; seed < jobs; ++seed) {
        Case own(seed);
        const StudyPointer study = own.study();
        const Fault fault = own.job.fault;
        const std::string named =
            outcomeOf(study->diagnosis, fault == Fault::None ? Ranks() : Ranks{own.job.culprit});
        INFO(describe(own, *study));
        const char* evidence = "no fault, or part of the evidence";
        if (own.isDeceptive()) {
            evidence = "evidence that may deceive";
            deceived += named == "an innocent rank" ? 1 : 0;
        } else if (own.isTelling()) {
            evidence = "whole evidence";
            CHECK((named == "the culprit" && study->diagnosis.verdict == verdictFor(fault)));
        } else {
            CHECK(named != "an innocent rank");
        }
        if (fault == Fault::None && own.isWhole() &&
            (own.isProfiled() || !own.job.habits.activeOnly))
            CHECK(study->diagnosis.verdict == Verdict::Healthy);
        ++tally[fmt::format("{} names {}", evidence, named)];
    }
    CHECK(deceived <= 2 + jobs / 100);
    for (const auto& [outcome, count] : tally) std::cout << outcome << ": " << count << "\n";
}

}  // namespace ranklane::testing
