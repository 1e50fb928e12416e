#pragma once

#include "core/readers/log/lines/record.h"
#include "core/readers/log/lines/timestamp.h"

namespace ranklane::logs {

/// A line taken apart. The views point into it.
struct Prefixed {
    Record record;                        ///< With no source, time or place yet.
    std::optional<Timestamp> outerStamp;  ///< The first of several.
    std::optional<Timestamp> stamp;
};

/// Takes stacked prefixes off the start of `line` by their shape, and puts what they say of the
/// writer in `source`, which must be empty.
Prefixed takePrefixes(std::string_view line, Source& source);
/// Likewise for a message that is glued to another, whose `source` is known in part.
Prefixed takeFurtherPrefixes(std::string_view text, Source& source);

/// Where a message starts that is glued to other text; npos if none is.
std::size_t findGluedMessage(std::string_view body);

}  // namespace ranklane::logs
