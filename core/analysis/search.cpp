#include "core/analysis/search.h"

#include "core/base/parallel.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

std::vector<std::uint8_t> matchArgs(const ArgsStore& store, const TextMatcher& matches,
                                    const CancelToken& cancel) {
    std::vector<std::uint8_t> wanted(store.size());
    parallelFor(store.blocks().size(), [&](std::size_t index) {
        cancel.check();
        const ArgsBlock& block = store.blocks()[index];
        ArgsBuffer texts;
        texts.unpack(block);
        for (std::uint32_t i = 0; i < block.count; ++i)
            wanted[block.first + i] = matches(texts[i]) ? 1 : 0;
    });
    return wanted;
}

void searchTrace(const Study& study, std::uint32_t trace, const TextMatcher& matches, bool inArgs,
                 const CancelToken& cancel, SearchResult& result) {
    const DetailSlot::Pointer detail = study.job().trace(trace).detail->get();
    std::vector<bool> labelWanted;
    for (const Label& label : detail->labels) labelWanted.push_back(matches(label.name));
    const std::vector<std::uint8_t> argsWanted =
        inArgs ? matchArgs(detail->args, matches, cancel) : std::vector<std::uint8_t>();
    std::vector<std::uint32_t> nameOfLabel(detail->labels.size(), kNone);

    for (LaneId lane = 0; lane < detail->lanes.size(); ++lane) {
        for (std::uint32_t row = 0; row < detail->lanes[lane].size(); ++row) {
            cancel.check();
            const Nanos shift = study.shift(trace, lane);
            std::vector<Slice> found;
            for (const Slice& slice : detail->lanes[lane][row].tree.slices()) {
                if (!labelWanted[slice.label] &&
                    (slice.args >= argsWanted.size() || argsWanted[slice.args] == 0))
                    continue;
                ++result.count;
                if (result.hits.size() == SearchResult::kMostHits) continue;
                const Label& label = detail->labels[slice.label];
                if (nameOfLabel[slice.label] == kNone)
                    nameOfLabel[slice.label] = result.names.intern(label.name);
                result.hits.push_back(
                    {{trace, detail->placeOf(lane, row, slice)},
                     slice.start + shift,
                     label.form == Form::Span && !slice.unfinished() ? slice.duration() : -1,
                     nameOfLabel[slice.label]});
                found.push_back(slice);
            }
            if (!found.empty())
                result.rows.try_emplace({trace, lane, row}, std::move(found), detail->labels);
        }
    }
}

}  // namespace

TextMatcher containing(std::string_view text) {
    return [wanted = lowercase(text)](std::string_view each) {
        return contains(lowercase(each), wanted);
    };
}

SearchResult searchSlices(const Study& study, const TextMatcher& matches, bool inArgs,
                          const CancelToken& cancel) {
    SearchResult result;
    for (std::uint32_t trace = 0; trace < study.job().traces().size(); ++trace)
        searchTrace(study, trace, matches, inArgs, cancel, result);
    std::ranges::stable_sort(result.hits, {}, &SearchHit::start);
    return result;
}

}  // namespace ranklane
