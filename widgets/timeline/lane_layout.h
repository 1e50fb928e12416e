#pragma once

#include <span>

#include "core/analysis/study.h"
#include "core/stored/saved_view.h"

namespace ranklane {

inline constexpr int kRowHeight = 17;
inline constexpr int kBandPadding = 2;

/// A strip of the timeline with one entry in the lane list.
struct Band {
    /// An Absent band stands for a rank that a finding blames and no file holds.
    enum class Type : std::uint8_t { Rank, Process, Lane, Counter, Absent };

    /// A process, lane or counter of one file.
    struct Piece {
        std::uint32_t trace = 0;
        std::uint32_t index = 0;
    };

    Type type = Type::Rank;
    RankSlot slot = 0;
    /// A rank's captures follow each other in time, so what has one key in them shares a band.
    std::vector<Piece> pieces;
    int absentRank = 0;
    std::string key;  ///< For LaneChoices.
    std::string title;
    int indent = 0;
    int top = 0;
    int height = 0;
    bool expandable = false;
    bool expanded = false;
    /// The rows of a rank's or a collapsed process's summary.
    bool showsWork = false;
    bool showsCommunication = false;

    bool canBePinned() const { return type != Type::Process && type != Type::Absent; }
};

/// One row of a lane, or the rows that are drawn over each other to sum up a rank or a process.
struct RowSource {
    std::uint32_t trace = 0;
    LaneId lane = 0;
    std::uint32_t row = 0;
    KindMask kinds = kAllKinds;
    bool onlyUnfinished = false;
    /// In an earlier dump: the time from which a later one is drawn in its place.
    std::optional<Nanos> supersededFrom;

    bool shows(const Slice& slice, const Label& label) const {
        if (supersededFrom && (slice.unfinished() || slice.start >= *supersededFrom)) return false;
        return (maskOf(label.kind) & kinds) != 0 && (!onlyUnfinished || slice.unfinished());
    }
};

/// Where every band lies. It costs time in proportion to the ranks and the expanded lanes, and
/// needs only summaries.
class LaneLayout {
public:
    LaneLayout() = default;
    /// `withReplay` leaves a row free at the bottom of each rank's band.
    LaneLayout(const Study& study, const LaneChoices& choices, bool withReplay = false);

    std::span<const Band> bands() const { return bands_; }
    /// Copies of the pinned bands, with tops of their own. They stay above the scrolling ones.
    std::span<const Band> pinned() const { return pinned_; }
    int height() const { return heightOf(bands_); }
    int pinnedHeight() const { return heightOf(pinned_); }

    /// Those of `bands` that lie in [top, bottom).
    static std::span<const Band> between(std::span<const Band> bands, int top, int bottom);

private:
    static int heightOf(const std::vector<Band>& bands) {
        return bands.empty() ? 0 : bands.back().top + bands.back().height;
    }

    std::vector<Band> bands_;
    std::vector<Band> pinned_;
};

int rowCount(const Band& band);
/// In painting order: the last lies on top.
std::vector<RowSource> sourcesOf(const Job& job, const Band& band, int row);
/// The row of `band` in which a slice of `kind` from that lane and row is drawn, if any.
std::optional<int> rowShowing(const Job& job, const Band& band, RowSource source, Kind kind);
/// The key of the process that holds a lane.
std::string processKey(const Job& job, std::uint32_t trace, ProcessId process);

}  // namespace ranklane
