
#include "core/report/finding_text.h"
#include "tests/support/fixtures.h"

namespace ranklane::testing {
namespace {

enum class Fault : std::uint8_t {
    None,
    NeverEnters,
    StalledGpu,
    LostDump,
    WrongOp,
    WrongSize,
    WrongType,
    Straggler
};

/// A job on a tensor × data × pipeline mesh, run operation by operation until nothing can move.
class MeshJob {
public:
    MeshJob(unsigned seed, Fault fault) : random_(seed), fault_(fault) {
        tensor_ = pick({1, 2, 4});
        data_ = pick({3, 4});
        stages_ = pick({1, 2, 3});
        ranks_.resize(static_cast<std::size_t>(world()));
        culprit_ = static_cast<int>(random_() % world());
        for (Rank& rank : ranks_)
            rank.clock = random_() % 2 == 0 ? 0 : static_cast<Nanos>(random_() % 80) * kMillisecond;
        for (int step = 0; step < kSteps; ++step) runStep(step);
    }

    int culprit() const { return culprit_; }

    /// With `profiles`, each rank gives a profile in place of its dump.
    StudyPointer study(bool profiles) {
        std::vector<TracePointer> traces;
        const std::ptrdiff_t buffer = pick({40, 55, 2000});
        for (int number = 0; number < world(); ++number) {
            if (fault_ == Fault::LostDump && number == culprit_) continue;
            Rank& rank = ranks_[static_cast<std::size_t>(number)];
            rank.entries.erase(rank.entries.begin(),
                               rank.entries.end() - std::min(buffer, std::ssize(rank.entries)));
            rank.kernels.erase(rank.kernels.begin(), rank.kernels.begin() + random_() % 5);
            traces.push_back(profiles ? profile(number, world(), rank.kernels)
                                      : pickled(number, dumpOf(rank.entries, rank.groups)));
        }
        return studyOf(traces);
    }

private:
    static constexpr int kSteps = 16;

    struct Rank {
        Nanos now = 1000 * kSecond;
        Nanos clock = 0;
        bool stopped = false;
        std::vector<Json> entries;
        std::vector<Json> kernels;
        std::map<std::string, Ranks> groups;
        std::map<std::string, int> sequences;
    };

    int pick(const std::vector<int>& choices) { return choices[random_() % choices.size()]; }
    int world() const { return tensor_ * data_ * stages_; }
    Rank& at(int number) { return ranks_[static_cast<std::size_t>(number)]; }

    /// The groups whose members lie `stride` apart, named from `firstName` on.
    void forEachGroup(int size, int stride, int firstName,
                      const std::function<void(const std::string&, const Ranks&)>& visit) const {
        for (int first = 0; first < world() && size > 1; ++first) {
            if (first / stride % size != 0) continue;
            Ranks members;
            for (int i = 0; i < size; ++i) members.push_back(first + i * stride);
            visit(std::to_string(firstName + first), members);
        }
    }

    void runStep(int step) {
        const bool faulty = step == kSteps - 3;
        const bool inTensorGroup = tensor_ > 2 && random_() % 2 == 0;
        for (int number = 0; number < world(); ++number) {
            at(number).now +=
                4 * kMillisecond + random_() % 200'000 +
                (fault_ == Fault::Straggler && number == culprit_ ? 6 * kMillisecond : 0);
        }
        for (const bool first : {true, false}) {
            forEachGroup(tensor_, 1, 100, [&](const std::string& name, const Ranks& members) {
                collective(name, members, faulty && first && inTensorGroup);
            });
        }
        forEachGroup(stages_, tensor_ * data_, 300,
                     [&](const std::string& name, const Ranks& members) {
                         for (int stage = 0; stage + 1 < stages_; ++stage)
                             transfer(name, members, stage);
                     });
        for (const bool first : {true, false}) {
            forEachGroup(data_, tensor_, 200, [&](const std::string& name, const Ranks& members) {
                collective(name, members, faulty && first && !inTensorGroup);
            });
        }
        for (int i = 0; i < 2; ++i)
            forEachGroup(world(), 1, 0, [&](const std::string& name, const Ranks& members) {
                collective(name, members, false);
            });
    }

    Json& enqueue(int number, const std::string& group, const Ranks& members, const std::string& op,
                  const std::string& counter) {
        Rank& rank = at(number);
        rank.groups[group] = members;
        rank.now += 20'000 + random_() % 20'000;
        rank.entries.push_back(
            dumpEntry(group, ++rank.sequences[counter], op, rank.now + rank.clock, false));
        rank.entries.back()["record_id"] = rank.entries.size() - 1;
        return rank.entries.back();
    }

    /// Completes the last entry of each of `present` if all came, else leaves them stuck in it.
    Nanos settle(const Ranks& present, bool completes, std::optional<int> stalled = {}) {
        Nanos end = 0;
        for (const int number : present) end = std::max(end, at(number).now);
        end += 150'000 + random_() % 400'000;
        for (const int number : present) {
            at(number).stopped = !completes || number == stalled;
            if (!at(number).stopped)
                at(number).entries.back().update({{"state", "completed"}, {"retired", true}});
        }
        return end;
    }

    void collective(const std::string& group, const Ranks& members, bool faultHere) {
        faultHere = faultHere && std::ranges::count(members, culprit_) > 0;
        if (faultHere && (fault_ == Fault::NeverEnters || fault_ == Fault::LostDump))
            at(culprit_).stopped = true;
        Ranks present;
        bool agree = true;
        for (const int number : members) {
            if (at(number).stopped) continue;
            present.push_back(number);
            Json& entry = enqueue(number, group, members, "all_reduce", group);
            if (!faultHere || number != culprit_ || fault_ < Fault::WrongOp ||
                fault_ > Fault::WrongType)
                continue;
            agree = false;
            if (fault_ == Fault::WrongOp) entry["profiling_name"] = "nccl:broadcast";
            if (fault_ == Fault::WrongSize) entry["input_sizes"] = Json::parse("[[3]]");
            if (fault_ == Fault::WrongType) entry["input_dtypes"] = Json::array({"Half"});
        }
        const Nanos end = settle(
            present, agree && present == members,
            faultHere && fault_ == Fault::StalledGpu ? std::optional(culprit_) : std::nullopt);
        for (const int number : present) {
            Rank& rank = at(number);
            const auto micros = [&](Nanos time) {
                return static_cast<double>(time + rank.clock) / 1000;
            };
            const Nanos ownEnd = end + random_() % 5000;
            rank.kernels.push_back(ncclKernel(
                "AllReduce", micros(rank.now), micros(ownEnd),
                collectiveArgs("allreduce", 1024, 1024, group, members), std::stoi(group)));
            rank.now = ownEnd;
        }
    }

    void transfer(const std::string& group, const Ranks& members, int stage) {
        Ranks present;
        for (const int side : {stage, stage + 1}) {
            const int number = members[static_cast<std::size_t>(side)];
            if (at(number).stopped) continue;
            present.push_back(number);
            enqueue(number, group, members,
                    side == stage ? fmt::format("send {}->{}", side, side + 1)
                                  : fmt::format("recv {}<-{}", side, stage),
                    "p2p");
        }
        const Nanos end = settle(present, present.size() == 2);
        for (const int number : present) {
            const int peer = members[static_cast<std::size_t>(
                number == members[static_cast<std::size_t>(stage)] ? stage + 1 : stage)];
            Json args = collectiveArgs(peer > number ? "send" : "recv", 1024, 1024, group, members);
            args[peer > number ? "Dst Rank" : "Src Rank"] = peer;
            at(number).kernels.push_back(ncclKernel(
                "SendRecv", static_cast<double>(at(number).now + at(number).clock) / 1000,
                static_cast<double>(end + at(number).clock) / 1000, args, 9));
            at(number).now = end;
        }
    }

    std::mt19937 random_;
    Fault fault_;
    int tensor_ = 1;
    int data_ = 1;
    int stages_ = 1;
    int culprit_ = 0;
    std::vector<Rank> ranks_;
};

}  // namespace

TEST_CASE("A random mesh with one random fault or none gives the right culprit or no alarm") {
    const int jobs = std::getenv("RANKLANE_MANY_SEEDS") != nullptr ? 1600 : 96;
    // In these jobs, the bias of guessed clock offsets looks like stragglers.
    for (const unsigned seed : {304U, 1376U})
        CHECK(MeshJob(seed, Fault::None).study(false)->diagnosis.verdict == Verdict::Healthy);
    for (int seed = 0; seed < jobs; ++seed) {
        const auto fault = static_cast<Fault>(seed % 8);
        const bool profiles = fault == Fault::Straggler || seed % 16 == 8;
        MeshJob job(static_cast<unsigned>(seed), fault);
        const Diagnosis diagnosis = job.study(profiles)->diagnosis;
        Verdict expected = fault >= Fault::WrongOp ? Verdict::Mismatch : Verdict::Hang;
        if (fault == Fault::None || fault == Fault::Straggler)
            expected = fault == Fault::None ? Verdict::Healthy : Verdict::Straggler;
        CAPTURE(seed, diagnosis.findings.empty() ? "" : nameOf(diagnosis.findings.front().kind));
        CHECK(nameOf(diagnosis.verdict) == nameOf(expected));
        CHECK(diagnosis.culprits == (fault == Fault::None ? Ranks() : Ranks{job.culprit()}));
    }
}

}  // namespace ranklane::testing
