#pragma once

#include "core/analysis/study.h"

namespace ranklane {

/// The earliest collective whose members disagree on operation, size or dtype.
std::vector<Finding> findMismatches(const Study& study);
/// From dumps: who everyone is waiting for. `timedOut` says that a log proves the job stuck.
std::vector<Finding> findHangs(const Study& study, bool timedOut);
/// From logs. Without `blame`, dumps have already named the culprits.
std::vector<Finding> findTimeouts(const Study& study, bool blame);
/// From a timeline of negotiations: who was waited for when it ends.
std::vector<Finding> findOpenNegotiation(const Study& study);
/// With `isStuck`, a hang or a mismatch is known, and lateness in dumps is only a remark.
std::vector<Finding> findStragglers(const Study& study, bool isStuck);
std::vector<Finding> findSlowPhases(const Study& study);
/// Says what is lacking to call the job healthy, if anything is.
std::optional<Finding> findLackOfEvidence(const Study& study);

/// A finding about a collective, with its group, sequence number and source filled in.
Finding findingAbout(const Study& study, CollectiveId id, std::string kind, Verdict verdict);

/// ", called at train.py:147", or nothing.
std::string calledAt(const Finding& finding);

}  // namespace ranklane
