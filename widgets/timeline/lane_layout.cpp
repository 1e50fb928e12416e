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
bool isOnlyForUnfinished(const Job& job, const JobRank& rank, GroupRef part) {
    const GroupRef first = rank.parts.front();
    return job.trace(part.trace).isDump && !job.trace(first.trace).isDump &&
           (job.group(first).kinds & kCommunication) != 0;
}

class Arranger {
public:
    Arranger(const Job& job, const LaneChoices& choices)
        : job_(job),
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
        band.height = heightOfRows(rowCount(job_, band));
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
            for (const GroupRef part : rank.parts) {
                for (const ProcessId process : job_.group(part).processes)
                    addProcess(slot, part.trace, process, wholly);
            }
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

    /// A lone trace opens, and so do a few that have only a lane or two each.
    bool opensByItself(const JobRank& rank) const {
        const LaneGroup& group = job_.group(rank.parts.front());
        const bool isSmall =
            (group.kinds & maskOf(Kind::Compute, Kind::Operator)) == 0 && !group.workIsTopRow;
        const bool isLastAndUnnamed =
            !rank.number && group.workIsTopRow && &rank == &job_.ranks().back();
        return job_.ranks().size() == 1 || (isSmall && job_.ranks().size() <= 4) ||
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

    void addProcess(RankSlot slot, std::uint32_t index, ProcessId id, bool wholly) {
        const Trace& trace = job_.trace(index);
        const Process& process = trace.processes[id];
        const std::string key = processKey(job_, index, id);
        wholly = wholly || matches(process.name);
        const bool isOneLane = process.lanes.size() == 1 && process.counters.empty() &&
                               trace.lanes[process.lanes.front()].name.empty();
        const bool expanded = isOneLane || !wholly || isExpanded(key, true);
        const std::size_t first = bands.size();
        if (!isOneLane) {
            bands.push_back({.type = Band::Type::Process,
                             .slot = slot,
                             .trace = index,
                             .index = id,
                             .key = key,
                             .title = process.name,
                             .indent = 1,
                             .height = heightOfRows(1),
                             .expandable = true,
                             .expanded = expanded,
                             .showsWork = !expanded});
        }
        const auto addChild = [&](Band::Type type, std::uint32_t child, const std::string& childKey,
                                  const std::string& title, int height) {
            Band band{.type = type,
                      .slot = slot,
                      .trace = index,
                      .index = child,
                      .key = key + "/" + childKey,
                      .title = title,
                      .indent = isOneLane ? 1 : 2,
                      .height = height};
            offerPin(band);
            if (expanded && (wholly || matches(title))) bands.push_back(std::move(band));
        };
        for (const LaneId lane : process.lanes) {
            const Lane& own = trace.lanes[lane];
            addChild(Band::Type::Lane, lane, own.id, isOneLane ? process.name : own.name,
                     heightOfRows(static_cast<int>(own.rowCount)));
        }
        for (const std::uint32_t counter : process.counters) {
            addChild(Band::Type::Counter, counter, "counter " + trace.counters[counter].name,
                     trace.counters[counter].name, kCounterHeight);
        }
        if (!wholly && !isOneLane && bands.size() == first + 1) bands.pop_back();
    }

    const Job& job_;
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

LaneLayout::LaneLayout(const Study& study, const LaneChoices& choices) {
    Arranger arranger(study.job(), choices);
    std::set<int> absent;
    for (const int rank : study.diagnosis.culprits) {
        if (!study.job().slotOfRank(rank) && choices.filter.empty()) absent.insert(rank);
    }
    const auto addAbsentBelow = [&](int limit, RankSlot neighbour) {
        for (; !absent.empty() && *absent.begin() < limit; absent.erase(absent.begin())) {
            arranger.bands.push_back({.type = Band::Type::Absent,
                                      .slot = neighbour,
                                      .index = static_cast<std::uint32_t>(*absent.begin()),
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
    stack(bands_);
    stack(pinned_);
}

std::span<const Band> LaneLayout::between(std::span<const Band> bands, int top, int bottom) {
    const auto first = std::ranges::partition_point(
        bands, [&](const Band& band) { return band.top + band.height <= top; });
    return {first, std::partition_point(first, bands.end(),
                                        [&](const Band& band) { return band.top < bottom; })};
}

int rowCount(const Job& job, const Band& band) {
    if (band.type == Band::Type::Lane)
        return static_cast<int>(job.trace(band.trace).lanes[band.index].rowCount);
    return static_cast<int>(band.showsWork) + static_cast<int>(band.showsCommunication);
}

std::vector<RowSource> sourcesOf(const Job& job, const Band& band, int row) {
    if (row < 0 || row >= rowCount(job, band)) return {};
    if (band.type == Band::Type::Lane)
        return {{band.trace, band.index, static_cast<std::uint32_t>(row)}};
    std::vector<RowSource> sources;
    if (band.type == Band::Type::Process) {
        for (const LaneId lane : job.trace(band.trace).processes[band.index].lanes)
            sources.push_back({band.trace, lane, 0});
        return sources;
    }
    const JobRank& rank = job.ranks()[band.slot];
    for (auto part = rank.parts.rbegin(); part != rank.parts.rend(); ++part) {
        const LaneGroup& group = job.group(*part);
        const KindMask kinds = row == 0 && band.showsWork ? group.workKinds : kCommunication;
        const bool onlyUnfinished = isOnlyForUnfinished(job, rank, *part);
        forEachCollapsedRow(job.trace(part->trace), group, kinds,
                            [&](LaneId lane, std::uint32_t each) {
                                sources.push_back({part->trace, lane, each, kinds, onlyUnfinished});
                            });
    }
    return sources;
}

std::optional<int> rowShowing(const Job& job, const Band& band, RowSource source, Kind kind) {
    if (band.type == Band::Type::Lane) {
        return band.trace == source.trace && band.index == source.lane
                   ? std::optional(static_cast<int>(source.row))
                   : std::nullopt;
    }
    if (band.slot != job.slotOf(source.trace, source.lane)) return std::nullopt;
    for (int row = 0; row < rowCount(job, band); ++row) {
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
