#include <fmt/format.h>

#include <array>

#include "core/analysis/findings/finders.h"
#include "core/base/sort_unique.h"
#include "core/report/wording.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

/// The count that must be equal on all members. Shards of a gather or scatter may be uneven, only
/// the root holds its whole array, and an all-to-all has no such count.
std::optional<std::int64_t> sharedElements(const CallShape& shape) {
    switch (shape.op) {
        case Op::AllReduce:
        case Op::Broadcast:
        case Op::Reduce:
        case Op::ReduceScatter:
        case Op::Gather:
        case Op::Send: return shape.inputElements;
        case Op::AllGather:
        case Op::Scatter:
        case Op::Recv: return shape.outputElements;
        default: return std::nullopt;
    }
}

/// One thing that members can disagree on. An empty answer is no vote.
struct Aspect {
    const char* kind;
    const char* badge;
    bool (*equal)(const CallShape&, const CallShape&);
    std::string (*answer)(const CallShape&);
};

constexpr std::array<Aspect, 3> kAspects = {{
    {"op-mismatch", "wrong op", [](const CallShape& a, const CallShape& b) { return a.op == b.op; },
     [](const CallShape& shape) {
         return shape.op == Op::Other || isPointToPoint(shape.op) ? ""
                                                                  : std::string(nameOf(shape.op));
     }},
    {"size-mismatch", "wrong size",
     [](const CallShape& a, const CallShape& b) { return sharedElements(a) == sharedElements(b); },
     [](const CallShape& shape) {
         const auto elements = sharedElements(shape);
         return elements ? countOf(*elements, "element") : "";
     }},
    {"dtype-mismatch", "wrong dtype",
     [](const CallShape& a, const CallShape& b) { return a.dtype == b.dtype; },
     [](const CallShape& shape) { return shape.op == Op::Barrier ? "" : shape.dtype; }},
}};

struct Side {
    std::string answer;
    std::vector<int> ranks;
    std::size_t size = 0;
    CallRef example;
};

std::vector<Side> sidesOf(const Study& study, CollectiveId id, const Aspect& aspect) {
    const Job& job = study.job();
    const std::span<const Member> members = study.members(id);
    const CallShape& first = job.shape(members.front().call);
    if (std::ranges::all_of(members, [&](const Member& member) {
            return aspect.equal(first, study.shapeOf(member));
        }))
        return {};
    std::vector<Side> sides;
    for (const Member& member : members) {
        const std::string answer = aspect.answer(job.shape(member.call));
        if (answer.empty()) continue;
        auto side = std::ranges::find(sides, answer, &Side::answer);
        if (side == sides.end())
            side = sides.insert(side, {.answer = answer, .example = member.call});
        if (const auto number = job.ranks()[member.slot].number) side->ranks.push_back(*number);
        ++side->size;
    }
    std::ranges::stable_sort(sides, {}, &Side::size);
    return sides;
}

/// "all_reduce Float [[1024]]", without what was not recorded.
std::string describeCall(const CallShape& shape) {
    std::string text(nameOf(shape.op));
    if (!shape.dtype.empty()) text += " " + shape.dtype;
    if (!shape.inputSizes.empty()) return text + " " + shape.inputSizes;
    return shape.inputElements ? text + " " + countOf(*shape.inputElements, "element") : text;
}

Finding report(const Study& study, CollectiveId id, const Aspect& aspect,
               const std::vector<Side>& sides) {
    Finding finding = findingAbout(study, id, aspect.kind, Verdict::Mismatch);
    finding.badge = aspect.badge;
    const bool tie = sides.back().size == sides[sides.size() - 2].size;
    const auto who = [](const Side& side) {
        return side.ranks.empty() ? "a rank of unknown number" : nameRanks(side.ranks);
    };
    for (const Side& side : sides) {
        std::vector<int>& list = tie || &side != &sides.back() ? finding.ranks : finding.victims;
        list.insert(list.end(), side.ranks.begin(), side.ranks.end());
        const CallShape& shape = study.job().shape(side.example);
        const std::string source = sourceOf(study.job(), side.example);
        if (&side == &sides.front() && !source.empty()) finding.source = source;
        finding.details.push_back(fmt::format("{}: {}{}", capitalised(who(side)),
                                              describeCall(shape),
                                              source.empty() ? "" : " at " + source));
    }
    sortUnique(finding.ranks);
    finding.message =
        fmt::format("{} used {} where {} used {}, in {}{}.", capitalised(who(sides.front())),
                    sides.front().answer, who(sides.back()), sides.back().answer,
                    describeCollective(study, id), calledAt(finding));
    if (tie) finding.details.emplace_back("No side is the majority, so all are suspects.");
    return finding;
}

/// Only a sure match can show a mismatch. A pair is sure if neither dump has wrapped.
bool isSure(const Study& study, CollectiveId id) {
    if (study.collective(id).matchedBy == MatchedBy::Sequence) return true;
    return study.collective(id).matchedBy == MatchedBy::PeerOrder &&
           std::ranges::all_of(study.members(id), [&](const Member& member) {
               return study.job().trace(member.call.trace).holdsFirstCall;
           });
}

}  // namespace

std::vector<Finding> findMismatches(const Study& study) {
    std::vector<Finding> earliest;
    for (CollectiveId id = 0; id < study.figures.size(); ++id) {
        if (!isSure(study, id)) continue;
        if (!earliest.empty() && study.figures[id].firstArrival >=
                                     study.figures[earliest.front().collective].firstArrival)
            continue;
        for (const Aspect& aspect : kAspects) {
            const std::vector<Side> sides = sidesOf(study, id, aspect);
            if (sides.size() < 2) continue;
            earliest = {report(study, id, aspect, sides)};
            break;
        }
    }
    return earliest;
}

}  // namespace ranklane
