#include "widgets/timeline/lane_layout.h"

#include "core/model/activity.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr int kCounterHeight = 42;
constexpr KindMask kCommunication = maskOf(Kind::Communication);

int heightOfRows(int rows) {
    return std::max(rows, 1) * kRowHeight + 2 * kBandPadding;
}

/// A dump's calls would only double those of a profile; what it adds is where the rank got stuck.
bool isOnlyForUnfinished(const Job& job, GroupRef part) {
    const GroupRef first = job.workers()[job.workerOf(part)].captures.front();
    return job.trace(part.trace).isDump && !job.trace(first.trace).isDump &&
           (job.group(first).kinds & kCommunication) != 0;
}

/// Gathers pieces of equal keys, in the order in which the keys first come.
struct Merger {
    std::vector<Band> bands;
    std::unordered_map<std::string, std::size_t> byKey;

    /// Two of one file, or of files that overlap in time, would cover each other: they stay apart.
    Band& add(const Job& job, const std::string& key, Band::Piece piece) {
        const auto [entry, isNew] = byKey.try_emplace(key, bands.size());
        if (isNew || !follows(job, bands[entry->second].pieces.back().trace, piece.trace)) {
            entry->second = bands.size();
            bands.push_back({.key = key});
        }
        bands[entry->second].pieces.push_back(piece);
        return bands[entry->second];
    }

    static bool follows(const Job& job, std::uint32_t earlier, std::uint32_t later) {
        const Trace& a = job.trace(earlier);
        const Trace& b = job.trace(later);
        if (earlier == later || a.isDump != b.isDump) return false;
        return a.isDump ||
               a.view.clippedTo(b.view).length() <= std::min(a.view.length(), b.view.length()) / 2;
    }
};

class Arranger {
public:
    Arranger(const Study& study, const LaneChoices& choices)
        : job_(study.job()),
          hasEndings_(!study.endings.empty()),
          choices_(choices),
          wantedRanks_(parseRanks(choices.filter)),
          wantedText_(wantedRanks_ ? "" : lowercase(trimmed(choices.filter))) {}

    void addRank(RankSlot slot) {
        const JobRank& rank = job_.ranks()[slot];
        Band band{.slot = slot, .key = rank.key, .title = rank.title};
        bool onGpu = false;
        for (const GroupRef part : rank.parts) {
            const LaneGroup& group = job_.group(part);
            band.showsWork = band.showsWork || group.workKinds != 0;
            band.showsCommunication =
                band.showsCommunication || (group.kinds & kCommunication) != 0;
            band.expandable = band.expandable || !group.processes.empty();
            onGpu = onGpu || (group.workKinds & kGpuWork) != 0;
        }
        band.height = heightOfRows(rowCount(band));
        offerPin(band);

        const bool listed = !wantedRanks_ || (rank.number && std::ranges::binary_search(
                                                                 *wantedRanks_, *rank.number));
        const bool wholly = matches(rank.title);
        band.expanded = band.expandable && (!wholly || isExpanded(band.key, opensByItself(rank)));
        if (band.expanded && !onGpu) {
            band.showsWork = band.showsCommunication = false;
            band.height = heightOfRows(1);
        }
        const std::size_t first = bands.size();
        const bool shown = band.expanded;
        bands.push_back(std::move(band));
        if (shown || hasPinsInside(rank)) {
            Merger processes;
            for (const GroupRef part : rank.parts) {
                for (const ProcessId id : job_.group(part).processes)
                    processes.add(job_, processKey(job_, part.trace, id), {part.trace, id});
            }
            for (Band& process : processes.bands) addProcess(slot, std::move(process), wholly);
        }
        if (!shown) bands.resize(first + 1);
        if (!listed || (!wholly && bands.size() == first + 1)) bands.resize(first);
    }

    std::vector<Band> bands;
    std::vector<Band> pinned;

private:
    bool matches(std::string_view title) const {
        return wantedText_.empty() || contains(lowercase(title), wantedText_);
    }

    bool isExpanded(const std::string& key, bool otherwise) const {
        const auto chosen = choices_.expanded.find(key);
        return chosen == choices_.expanded.end() ? otherwise : chosen->second;
    }

    /// A lone trace opens, and so do a few that have only a lane or two each, unless their
    /// summary rows tell how they ended.
    bool opensByItself(const JobRank& rank) const {
        const LaneGroup& group = job_.group(rank.parts.front());
        const bool isSmall =
            (group.kinds & maskOf(Kind::Compute, Kind::Operator)) == 0 && !group.workIsTopRow;
        const bool isLastAndUnnamed =
            !rank.number && group.workIsTopRow && &rank == &job_.ranks().back();
        return job_.ranks().size() == 1 || (isSmall && job_.ranks().size() <= 4 && !hasEndings_) ||
               isLastAndUnnamed;
    }

    bool hasPinsInside(const JobRank& rank) const {
        const auto next = choices_.pinned.lower_bound(rank.key + "/");
        return next != choices_.pinned.end() && next->starts_with(rank.key + "/");
    }

    void offerPin(const Band& band) {
        if (!choices_.pinned.contains(band.key)) return;
        Band& copy = pinned.emplace_back(band);
        if (band.type != Band::Type::Rank)
            copy.title = job_.ranks()[band.slot].title + " · " + band.title;
        copy.indent = 0;
        copy.expandable = false;
    }

    std::vector<Band> childrenOf(const Band& process) const {
        Merger lanes;
        Merger counters;
        for (const auto [index, id] : process.pieces) {
            const Trace& trace = job_.trace(index);
            for (const LaneId lane : trace.processes[id].lanes) {
                Band& band =
                    lanes.add(job_, process.key + "/" + trace.lanes[lane].id, {index, lane});
                band.type = Band::Type::Lane;
                band.title = trace.lanes[lane].name;
                band.height = std::max(band.height,
                                       heightOfRows(static_cast<int>(trace.lanes[lane].rowCount)));
            }
            for (const std::uint32_t counter : trace.processes[id].counters) {
                const std::string& name = trace.counters[counter].name;
                Band& band = counters.add(job_, process.key + "/counter " + name, {index, counter});
                band.type = Band::Type::Counter;
                band.title = name;
                band.height = kCounterHeight;
            }
        }
        std::ranges::move(counters.bands, std::back_inserter(lanes.bands));
        return std::move(lanes.bands);
    }

    void addProcess(RankSlot slot, Band process, bool wholly) {
        const auto [trace, id] = process.pieces.front();
        const std::string& name = job_.trace(trace).processes[id].name;
        std::vector<Band> children = childrenOf(process);
        wholly = wholly || matches(name);
        const bool isOneLane = children.size() == 1 && children.front().type == Band::Type::Lane &&
                               children.front().title.empty();
        const bool expanded = isOneLane || !wholly || isExpanded(process.key, true);
        const std::size_t first = bands.size();
        if (!isOneLane) {
            bands.push_back({.type = Band::Type::Process,
                             .slot = slot,
                             .pieces = std::move(process.pieces),
                             .key = process.key,
                             .title = name,
                             .indent = 1,
                             .height = heightOfRows(1),
                             .expandable = true,
                             .expanded = expanded,
                             .showsWork = !expanded});
        }
        for (Band& band : children) {
            band.slot = slot;
            band.indent = isOneLane ? 1 : 2;
            if (isOneLane) band.title = name;
            offerPin(band);
            if (expanded && (wholly || matches(band.title))) bands.push_back(std::move(band));
        }
        if (!wholly && !isOneLane && bands.size() == first + 1) bands.pop_back();
    }

    const Job& job_;
    bool hasEndings_;
    const LaneChoices& choices_;
    std::optional<std::vector<int>> wantedRanks_;
    std::string wantedText_;
};

void stack(std::vector<Band>& bands) {
    std::int64_t top = 0;
    for (Band& band : bands) {
        band.top = static_cast<int>(std::min<std::int64_t>(top, INT32_MAX / 2));
        top += band.height;
    }
}

}  // namespace

LaneLayout::LaneLayout(const Study& study, const LaneChoices& choices, bool withReplay) {
    Arranger arranger(study, choices);
    std::set<int> absent;
    for (const int rank : study.diagnosis.culprits) {
        if (!study.job().slotOfRank(rank) && choices.filter.empty()) absent.insert(rank);
    }
    const auto addAbsentBelow = [&](int limit, RankSlot neighbour) {
        for (; !absent.empty() && *absent.begin() < limit; absent.erase(absent.begin())) {
            arranger.bands.push_back({.type = Band::Type::Absent,
                                      .slot = neighbour,
                                      .absentRank = *absent.begin(),
                                      .title = "Rank " + std::to_string(*absent.begin()),
                                      .height = heightOfRows(1)});
        }
    };
    for (RankSlot slot = 0; slot < study.job().ranks().size(); ++slot) {
        addAbsentBelow(study.job().ranks()[slot].number.value_or(INT32_MAX), slot);
        arranger.addRank(slot);
    }
    addAbsentBelow(INT32_MAX, 0);
    bands_ = std::move(arranger.bands);
    pinned_ = std::move(arranger.pinned);
    for (std::vector<Band>* bands : {&bands_, &pinned_}) {
        for (Band& band : *bands)
            band.height += withReplay && band.type == Band::Type::Rank ? kRowHeight : 0;
    }
    stack(bands_);
    stack(pinned_);
}

std::span<const Band> LaneLayout::between(std::span<const Band> bands, int top, int bottom) {
    const auto first = std::ranges::partition_point(
        bands, [&](const Band& band) { return band.top + band.height <= top; });
    return {first, std::partition_point(first, bands.end(),
                                        [&](const Band& band) { return band.top < bottom; })};
}

int rowCount(const Band& band) {
    if (band.type == Band::Type::Lane) return (band.height - 2 * kBandPadding) / kRowHeight;
    return static_cast<int>(band.showsWork) + static_cast<int>(band.showsCommunication);
}

std::vector<RowSource> sourcesOf(const Job& job, const Band& band, int row) {
    if (row < 0 || row >= rowCount(band)) return {};
    std::vector<RowSource> sources;
    const auto add = [&](RowSource source) {
        source.supersededFrom = job.supersededFrom(job.partOf(source.trace, source.lane));
        sources.push_back(source);
    };
    for (const auto [trace, index] : band.pieces) {
        if (band.type == Band::Type::Process) {
            for (const LaneId lane : job.trace(trace).processes[index].lanes) add({trace, lane, 0});
        } else if (std::cmp_less(row, job.trace(trace).lanes[index].rowCount)) {
            add({trace, index, static_cast<std::uint32_t>(row)});
        }
    }
    if (band.type != Band::Type::Rank) return sources;
    const JobRank& rank = job.ranks()[band.slot];
    for (auto part = rank.parts.rbegin(); part != rank.parts.rend(); ++part) {
        const LaneGroup& group = job.group(*part);
        const KindMask kinds = row == 0 && band.showsWork ? group.workKinds : kCommunication;
        const bool onlyUnfinished = isOnlyForUnfinished(job, *part);
        forEachCollapsedRow(job.trace(part->trace), group, kinds,
                            [&](LaneId lane, std::uint32_t each) {
                                add({part->trace, lane, each, kinds, onlyUnfinished});
                            });
    }
    return sources;
}

std::optional<int> rowShowing(const Job& job, const Band& band, RowSource source, Kind kind) {
    if (band.type == Band::Type::Lane) {
        const bool holdsIt = std::ranges::any_of(band.pieces, [&](Band::Piece piece) {
            return piece.trace == source.trace && piece.index == source.lane;
        });
        return holdsIt ? std::optional(static_cast<int>(source.row)) : std::nullopt;
    }
    if (band.slot != job.slotOf(source.trace, source.lane)) return std::nullopt;
    for (int row = 0; row < rowCount(band); ++row) {
        for (const RowSource& each : sourcesOf(job, band, row)) {
            if (each.trace == source.trace && each.lane == source.lane && each.row == source.row &&
                (each.kinds & maskOf(kind)) != 0)
                return row;
        }
    }
    return std::nullopt;
}

std::string processKey(const Job& job, std::uint32_t trace, ProcessId process) {
    const Process& own = job.trace(trace).processes[process];
    return job.ranks()[job.slotOf(GroupRef{trace, own.group})].key + (own.isGpu ? "/GPU " : "/") +
           own.id;
}

}  // namespace ranklane
