#pragma once

#include "core/report/finding_text.h"

/// The sentences of each kind of finding. Only wordFinding uses these.
namespace ranklane::sentences {

FindingText mismatch(const Study& study, const Finding& finding);

FindingText missingRank(const Study& study, const Finding& finding);
FindingText stalledGpu(const Study& study, const Finding& finding);
FindingText neverStarted(const Study& study, const Finding& finding);
FindingText idleBesideLost(const Study& study, const Finding& finding);
FindingText stillRunning(const Study& study, const Finding& finding);
FindingText deadlock(const Study& study, const Finding& finding);
FindingText missingDump(const Study& study, const Finding& finding);
FindingText stuckInside(const Study& study, const Finding& finding);
FindingText inFlight(const Study& study, const Finding& finding);
FindingText timeout(const Study& study, const Finding& finding);
FindingText openNegotiation(const Study& study, const Finding& finding);

FindingText straggler(const Study& study, const Finding& finding);
FindingText steadyLateness(const Study& study, const Finding& finding);
FindingText slowStart(const Study& study, const Finding& finding);
FindingText slowPhase(const Study& study, const Finding& finding);

FindingText loneDump(const Study& study, const Finding& finding);
FindingText fewArrivals(const Study& study, const Finding& finding);
FindingText fewRanks(const Study& study, const Finding& finding);
FindingText noCollectives(const Study& study, const Finding& finding);
FindingText nothingMatched(const Study& study, const Finding& finding);
FindingText unrelatedJobs(const Study& study, const Finding& finding);

/// ", called at train.py:147", or nothing.
std::string calledAt(const Finding& finding);

}  // namespace ranklane::sentences
