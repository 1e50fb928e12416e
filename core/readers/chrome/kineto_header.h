#pragma once

#include "core/model/trace_builder.h"
#include "core/readers/chrome/envelope.h"

namespace ranklane::chrome {

struct KinetoHeader {
    bool present = false;
    std::optional<int> rank;
    std::vector<ProcessGroup> groups;
};

/// Reads the keys around the events: devices, time base, world size and host go to the builder.
KinetoHeader readKinetoHeader(const Envelope& envelope, TraceBuilder& builder);

}  // namespace ranklane::chrome
