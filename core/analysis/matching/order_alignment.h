#pragma once

#include <optional>
#include <span>

#include "core/model/collective.h"

namespace ranklane {

/// A measured call, as far as matching by order needs it.
struct TimedCall {
    Nanos start = 0;
    Nanos end = 0;
    Op op = Op::Other;
    std::int64_t bytes = -1;  ///< Negative where unknown, or where ranks may differ.
};

struct Alignment {
    /// `other[i]` is the same collective as `reference[i + shift]`.
    std::ptrdiff_t shift = 0;
    /// Whether the calls end together, up to a constant difference between the clocks.
    bool confirmed = false;
    /// The mean deviation of the end-time differences.
    double spread = 0;
    Nanos offset = 0;  ///< To add to the times of `other`.
};

/// Whether each call had begun when the other ended, with `offset` added to the times of `other`.
bool couldMeet(const TimedCall& reference, const TimedCall& other, Nanos offset);

/// Ranks start recording at different points. Of the shifts at which operations and sizes agree,
/// this takes the one whose end-time differences vary least. If none is convincing, it falls back
/// on calls that overlap as recorded, then on sequences that are simply equal.
/// Ranks that were recorded over different steps give nothing.
/// Each shift is judged on a sample, so the cost is linear in the length.
std::optional<Alignment> alignByOrder(std::span<const TimedCall> reference,
                                      std::span<const TimedCall> other);

}  // namespace ranklane
