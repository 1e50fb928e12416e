#include "core/analysis/findings/finders.h"

#include "core/report/wording.h"

namespace ranklane {

Finding findingAbout(const Study& study, CollectiveId id, std::string kind, Verdict verdict) {
    const std::string& group = study.groupOf(id).stated.name;
    return {.kind = std::move(kind),
            .verdict = verdict,
            .group = group.empty() ? std::nullopt : std::optional(group),
            .seq = study.collective(id).seq,
            .source = sourceOf(study.job(), study.members(id).front().call),
            .collective = id};
}

std::string calledAt(const Finding& finding) {
    return finding.source.empty() ? "" : ", called at " + finding.source;
}

}  // namespace ranklane
