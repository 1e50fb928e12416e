#pragma once

#include <optional>

#include "core/base/time.h"

namespace ranklane {

/// An optional length of time in half the room of a std::optional, for lists of millions.
class MaybeDuration {
public:
    MaybeDuration() = default;
    // NOLINTBEGIN(*-explicit-*)
    MaybeDuration(std::optional<Nanos> length) : length_(length.value_or(kAbsent)) {}
    MaybeDuration(Nanos length) : length_(length) {}
    operator std::optional<Nanos>() const { return optional(); }
    // NOLINTEND(*-explicit-*)

    std::optional<Nanos> optional() const { return *this ? std::optional(length_) : std::nullopt; }
    explicit operator bool() const { return length_ != kAbsent; }
    Nanos operator*() const { return length_; }
    Nanos value_or(Nanos other) const {  // NOLINT(*-identifier-naming)
        return *this ? length_ : other;
    }
    bool operator==(const MaybeDuration&) const = default;

private:
    static constexpr Nanos kAbsent = INT64_MIN;
    Nanos length_ = kAbsent;
};

}  // namespace ranklane
