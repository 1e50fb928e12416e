#pragma once

#include <cstdint>
#include <string>

#include "core/base/time.h"

namespace ranklane {

using LabelId = std::uint32_t;
using LaneId = std::uint32_t;
using ArgsId = std::uint32_t;
/// The absent value of every 32-bit id.
inline constexpr std::uint32_t kNone = UINT32_MAX;

/// What a slice does, whichever format it came from.
enum class Kind : std::uint8_t {
    Compute,
    Communication,
    Copy,
    GpuAnnotation,  ///< On a stream but not work: annotations and synchronisation.
    Operator,
    Annotation,
    Python,
    Runtime,
    Step,
    Phase,
    Fault,
    Other,
};
inline constexpr std::size_t kKindCount = 12;

using KindMask = std::uint32_t;
inline constexpr KindMask kAllKinds = (1U << kKindCount) - 1;
template <class... Kinds>
constexpr KindMask maskOf(Kinds... kinds) {
    return ((KindMask{1} << static_cast<unsigned>(kinds)) | ...);
}
inline constexpr KindMask kGpuWork = maskOf(Kind::Compute, Kind::Communication, Kind::Copy);

enum class Form : std::uint8_t {
    Span,     ///< Has a recorded duration, perhaps zero.
    Instant,  ///< A moment. Not counted as a slice.
    Mark,     ///< Took some time, but how much was not recorded.
};

/// What many slices share.
struct Label {
    std::string name;
    std::string category;
    Kind kind = Kind::Other;
    Form form = Form::Span;
    /// A host-side wrapper, whose launches are the kernels of a collective.
    bool wrapsCollective = false;
    /// A GpuAnnotation at which arrows end. Others only lie over the work that they mean.
    bool takesArrows = false;

    bool operator==(const Label&) const = default;
};

/// Where a slice lives in its trace.
struct SlicePlace {
    LaneId lane = 0;
    std::uint32_t row = 0;
    std::uint32_t index = 0;

    auto operator<=>(const SlicePlace&) const = default;
};

/// The hot record: 24 bytes. Anything rarer lives in a side table.
struct Slice {
    Nanos start = 0;
    Nanos end = 0;
    LabelId label = 0;
    ArgsId args = kNone;

    bool unfinished() const { return end == kOpenEnd; }
    /// Zero while unfinished, so that sums never include an invented duration.
    Nanos duration() const { return unfinished() ? 0 : end - start; }
    TimeRange range() const { return {start, end}; }
    bool operator==(const Slice&) const = default;
};

struct PlacedSlice {
    SlicePlace place;
    Slice slice;
};

}  // namespace ranklane
