#pragma once

#include "core/model/collective.h"

/// PyTorch names a transfer `nccl:send 0->1` or `nccl:recv 1<-0`, by ranks local to its group.
namespace ranklane {

struct LocalEnds {
    int own = 0;
    int peer = 0;
};

std::optional<LocalEnds> localEndsIn(std::string_view name);
std::optional<int> globalRank(int local, const ProcessGroup& group);

/// `nccl:send to rank 12`, or with no `peer`, `nccl:send to member 3 of its group`.
std::string withGlobalPeer(std::string_view name, LocalEnds ends, std::optional<int> peer);

}  // namespace ranklane
