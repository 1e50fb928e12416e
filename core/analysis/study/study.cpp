#include "core/analysis/study/study.h"

#include "core/analysis/findings/diagnosis.h"
#include "core/analysis/study/periods.h"
#include "core/base/heap.h"
#include "core/base/parallel.h"

namespace ranklane {
namespace {

Study studyOn(AlignedJob aligned) {
    Study study;
    static_cast<AlignedJob&>(study) = std::move(aligned);
    return study;
}

StudyPointer conclude(AlignedJob aligned) {
    Study study = studyOn(std::move(aligned));
    study.runPointer = std::make_shared<const WholeRun>(measureRun(study));
    std::vector<Curve> ofMetrics;
    // Neither reads what the other writes.
    parallelFor(2, [&](std::size_t part) {
        if (part == 0) return void(study.diagnosis = diagnose(study, study.run()));
        ofMetrics = metricCurvesOf(study.run());
        study.periods = periodsOf(study);
        study.standings = measureLateness(study);
        study.models = gpuModels(study.job());
    });
    study.endings = endingsOf(study.job(), study.diagnosis);
    study.history = historyOf(study);
    study.curves = curvesOf(study, std::move(ofMetrics));
    makeRoomForCurves(study);
    addFates(study, study.standings);
    for (AttemptId id = 0; id < study.job().attempts().size(); ++id)
        study.rosters.push_back(rosterOf(study, id));
    return std::make_shared<const Study>(std::move(study));
}

}  // namespace

StudyPointer studyJob(Job job, const ClockChoice& choice) {
    auto shared = std::make_shared<const Job>(std::move(job));
    auto matching = std::make_shared<const Matching>(matchCollectives(*shared));
    releaseFreeMemory();
    return conclude(alignJob(std::move(shared), std::move(matching), choice));
}

StudyPointer withClocks(const Study& study, const ClockChoice& choice) {
    return conclude(alignJob(study.jobPointer, study.matchingPointer, choice));
}

StudyPointer previewJob(Job job) {
    Study study = studyOn(placeJob(std::move(job)));
    study.periods = periodsOf(study);
    return std::make_shared<const Study>(std::move(study));
}

}  // namespace ranklane
