#include <fmt/format.h>

#include "core/report/findings/topics.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane::sentences {
namespace {

using Side = MismatchFigures::Side;

std::string nameSide(const Side& side) {
    return side.ranks.empty() ? "a rank of unknown number" : nameRanks(side.ranks);
}

std::string describeUse(const Side& side) {
    if (const Op* op = std::get_if<Op>(&side.used)) return std::string(nameOf(*op));
    if (const auto* elements = std::get_if<std::int64_t>(&side.used))
        return countOf(*elements, "element");
    return std::get<std::string>(side.used);
}

/// "all_reduce Float [[1024]]", without what was not recorded.
std::string describeCall(const CallShape& shape) {
    std::string text(nameOf(shape.op));
    if (!shape.dtype.empty()) text += " " + shape.dtype;
    if (!shape.inputSizes.empty()) return text + " " + shape.inputSizes;
    return shape.inputElements ? text + " " + countOf(*shape.inputElements, "element") : text;
}

std::string nameMismatched(const Study& study, const Finding& finding) {
    if (finding.collective != kNone) return describeCollective(study, finding.collective);
    const std::string_view op = finding.kind == FindingKind::OpMismatch
                                    ? "call"
                                    : nameOf(study.job().event(finding.lines.front()).op);
    return finding.seq == kNoSeq ? fmt::format("one {}", op)
                                 : fmt::format("{} #{}", op, finding.seq);
}

}  // namespace

FindingText mismatch(const Study& study, const Finding& finding) {
    const auto& figures = std::get<MismatchFigures>(finding.figures);
    const Side& fewest = figures.sides.front();
    const Side& most = figures.sides.back();
    FindingText text{fmt::format(
        "{} used {} where {} used {}, in {}{}.", capitalised(nameSide(fewest)), describeUse(fewest),
        nameSide(most), describeUse(most), nameMismatched(study, finding), calledAt(finding))};
    for (const Side& side : figures.sides) {
        const auto* call = std::get_if<CallRef>(&side.example);
        const auto source =
            std::visit([&](auto example) { return study.job().sourceOf(example); }, side.example);
        text.details.push_back(fmt::format(
            "{}: {}{}", capitalised(nameSide(side)),
            call != nullptr ? describeCall(study.job().shape(*call)) : describeUse(side),
            source ? " at " + describeSource(*source) : ""));
    }
    if (figures.isTie()) text.details.emplace_back("No side is the majority, so all are suspects.");
    return text;
}

FindingText unspecifiedMismatch(const Study& /*study*/, const Finding& finding) {
    return {fmt::format("Ranks made calls that do not match{}.", calledAt(finding)),
            {"These logs do not show which rank differs from the rest."}};
}

}  // namespace ranklane::sentences
