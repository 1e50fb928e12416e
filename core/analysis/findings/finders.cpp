#include "core/analysis/findings/finders.h"

namespace ranklane {

Finding findingAbout(const Study& study, CollectiveId id, FindingKind kind) {
    const std::string& group = study.groupOf(id).stated.name;
    return {.kind = kind,
            .group = group.empty() ? std::nullopt : std::optional(group),
            .seq = study.collective(id).seq,
            .source = study.job().sourceOf(study.members(id).front().call),
            .collective = id};
}

}  // namespace ranklane
