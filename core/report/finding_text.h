#pragma once

#include "core/analysis/study.h"

namespace ranklane {

/// A finding in words.
struct FindingText {
    std::string message;
    std::vector<std::string> details;

    /// For a bug report.
    std::string whole() const;
};

FindingText wordFinding(const Study& study, const Finding& finding);
/// "Verdict: hang, caused by rank 3 on node-7".
std::string describeVerdict(const Study& study);
/// "Absent: no file holds ranks 4–7.", or nothing.
std::string describeAbsence(const Study& study);

/// Stable names for scripts, such as "hang" and "missing-rank". Several kinds may share one.
std::string_view nameOf(Verdict verdict);
std::string_view nameOf(FindingKind kind);
/// Two words to mark a finding's ranks with, such as "never entered". Empty for a remark.
std::string_view badgeOf(FindingKind kind);

}  // namespace ranklane
