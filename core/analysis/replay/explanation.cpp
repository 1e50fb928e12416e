#include "core/analysis/replay/explanation.h"

#include <set>

#include "core/base/parallel.h"
#include "core/readers/producer_names.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

using replay::Chain;
using replay::Change;
using replay::Graph;
using replay::Use;

Prediction replayWith(const Graph& graph, Change change) {
    const Nanos step = replay::run(graph, change).step;
    return {std::make_shared<const Change>(std::move(change)), step};
}

std::vector<IdleTime> idleTimesOf(const Graph& graph) {
    std::vector<const Chain*> chains;
    for (const Chain& chain : graph.chains) {
        if (chain.hasGpu && !graph.isSchedule) chains.push_back(&chain);
    }
    std::vector<IdleTime> idle(chains.size());
    parallelForMany(chains.size(),
                    [&](std::size_t i) { idle[i] = replay::measureIdleTime(graph, *chains[i]); });
    return idle;
}

std::vector<StageFigures> measureStages(const Graph& graph, const replay::Peers& peers) {
    std::map<int, StageFigures> byStage;
    for (std::uint32_t c = 0; c < graph.chains.size(); ++c) {
        const Chain& chain = graph.chains[c];
        if (!chain.stage) continue;
        double work = 0;
        for (const replay::Peers::Spent& spent : peers.routines(c, Use::Work))
            work += !graph.isSchedule || graph.routines[chain.routines[spent.routine]].isMicrobatch
                        ? spent.own
                        : 0;
        StageFigures& stage =
            byStage.try_emplace(*chain.stage, StageFigures{*chain.stage}).first->second;
        stage.workers.push_back(chain.worker);
        stage.work.push_back(static_cast<Nanos>(work));
    }
    std::vector<StageFigures> stages;
    for (auto& [number, stage] : byStage) {
        for (const Nanos work : stage.work)
            stage.bubbleShare += std::max(0.0, 1 - ratio(work, graph.recordedStep)) /
                                 static_cast<double>(stage.work.size());
        stages.push_back(std::move(stage));
    }
    return stages;
}

std::optional<int> rankOf(const Job& job, WorkerId worker) {
    return job.ranks()[job.workers()[worker].slot].number;
}

std::vector<int> ranksWithoutChain(const Job& job, const Graph& graph) {
    std::set<int> present;
    for (const Chain& chain : graph.chains) {
        if (const auto rank = rankOf(job, chain.worker)) present.insert(*rank);
    }
    std::vector<int> absent;
    const int world =
        present.empty()
            ? 0
            : std::max(job.attempts()[graph.attempt].worldSize.value_or(0), *present.rbegin() + 1);
    for (int rank = 0; rank < world; ++rank) {
        if (!present.contains(rank)) absent.push_back(rank);
    }
    return absent;
}

void addStragglerAlone(const JudgedJob& study, Explanation& explanation) {
    if (study.diagnosis.verdict != Verdict::Straggler) return;
    const Cause* cause = explanation.causeOf(study.job(), study.diagnosis.findings.front());
    if (cause == nullptr) return;
    WhatIf whatIf;
    for (const WorkerId worker : cause->workers) {
        const auto rank = rankOf(study.job(), worker);
        if (rank && std::ranges::count(study.diagnosis.findings.front().ranks, *rank) > 0)
            whatIf.likePeers.push_back(*rank);
    }
    if (whatIf.likePeers.size() < cause->workers.size())
        explanation.stragglerAlone = {whatIf, predict(study, explanation, whatIf)};
}

}  // namespace

const Cause* Explanation::causeOf(const Job& job, const Finding& finding) const {
    if (finding.verdict != Verdict::Straggler || finding.attempt != graph->attempt) return nullptr;
    const auto isTheirs = [&](WorkerId worker) {
        return std::ranges::count(finding.ranks, rankOf(job, worker)) > 0;
    };
    const auto own = std::ranges::find_if(
        causes, [&](const Cause& cause) { return std::ranges::any_of(cause.workers, isTheirs); });
    return own == causes.end() ? nullptr : &*own;
}

const Cause* Explanation::leadingCause(const JudgedJob& study) const {
    if (causes.empty() || study.job().holdsUnrelatedJobs()) return nullptr;
    const Cause* largest = gainOf(causes.front().fixed) > 0 ? &causes.front() : nullptr;
    if (!isFault(study.diagnosis.verdict)) return largest;
    if (study.diagnosis.verdict == Verdict::Straggler && largest != nullptr &&
        largest->workers.empty())
        return largest;
    return causeOf(study.job(), study.diagnosis.findings.front());
}

ExplanationPointer explain(const JudgedJob& study, const Watch& watch) {
    auto made = std::make_shared<Explanation>();
    made->graph = std::make_shared<const Graph>(replay::buildGraph(study, watch));
    const Graph& graph = *made->graph;
    if (graph.obstacle) return made;
    made->peers = std::make_shared<const replay::Peers>(graph);
    {
        const replay::Replayed unchanged = replay::run(graph, {});
        made->unchanged = {std::make_shared<const Change>(), unchanged.step};
        made->cycles = unchanged.cycles;
    }
    made->even = replayWith(graph, made->peers->even());
    made->fastHosts = replayWith(graph, replay::without(graph, replay::kOnHost));
    made->freeNetwork =
        replayWith(graph, replay::without(graph, replay::maskOfUses(Use::Transfer)));
    watch.cancel.check();
    made->path = replay::findCriticalPath(graph);
    made->idle = idleTimesOf(graph);
    if (!made->idle.empty()) made->busy = replay::measureBusyTime(graph);
    made->stages = measureStages(graph, *made->peers);
    made->absent = ranksWithoutChain(study.job(), graph);
    made->causes = replay::findCauses(study, *made, watch.cancel);
    addStragglerAlone(study, *made);
    return made;
}

Prediction predict(const JudgedJob& study, const Explanation& explanation, const WhatIf& whatIf) {
    const Graph& graph = *explanation.graph;
    Change change;
    for (const int rank : whatIf.likePeers) {
        const auto worker = study.job().workerOfRank(rank, graph.attempt);
        const auto chain = graph.chainOf(worker.value_or(kNone));
        if (!chain)
            throw std::invalid_argument("there is no profile of rank " + std::to_string(rank));
        explanation.peers->makeAlike(change, *chain, replay::kOwnTime);
    }
    for (const auto& speedUp : whatIf.speedUps) {
        std::string room;
        const std::string_view lasting = lastingName(speedUp.first, room);
        const auto isMeant = [&](const replay::Routine& routine) {
            return !routine.name.empty() && !contains(routine.name, " → ") &&
                   (contains(routine.name, speedUp.first) || contains(routine.name, lasting));
        };
        if (std::ranges::none_of(graph.routines, isMeant))
            throw std::invalid_argument(
                "no kernel, transfer or operator of the replay has “" + speedUp.first +
                "” in its name. With a GPU, only outermost operators count");
        for (std::uint32_t c = 0; c < graph.chains.size(); ++c)
            change.scale(graph, c, [&](const replay::Routine& routine) {
                return isMeant(routine) ? 1 / speedUp.second : 1;
            });
    }
    return replayWith(graph, std::move(change));
}

ReplayedLanes layOutReplay(const Graph& graph, const Change& change) {
    const replay::Replayed replayed = replay::run(graph, change);
    ReplayedLanes lanes{.end = replayed.end};
    for (std::uint32_t c = 0; c < graph.chains.size(); ++c) {
        const Chain& chain = graph.chains[c];
        auto& rows = lanes.spans[chain.worker];
        for (std::uint32_t i = 0; i < chain.tasks.size(); ++i) {
            Use use = graph.routineOf(chain, chain.tasks[i]).use;
            if (chain.tasks[i].onGpu != chain.hasGpu || use > Use::Transfer) continue;
            if (use != Use::Transfer) use = use <= Use::Copy ? Use::Work : Use::Host;
            const Nanos end = replayed.ends[c][i];
            const TimeRange range{end - change.applyTo(graph, {c, i}, graph.ownLength({c, i})),
                                  end};
            std::vector<ReplayedLanes::Span>& row = rows.at(use == Use::Transfer ? 1 : 0);
            if (!row.empty() && gapBetween(row.back().range, range) <= replay::kLongestLag &&
                (row.back().use == use || range.length() <= replay::kLongestLag))
                row.back().range.include(range);
            else
                row.push_back({range, use});
        }
        for (auto& row : rows)
            std::ranges::stable_sort(
                row, {}, [](const ReplayedLanes::Span& span) { return span.range.end; });
    }
    return lanes;
}

}  // namespace ranklane
