#pragma once

#include <map>
#include <set>

#include "widgets/workspace.h"

namespace ranklane {

/// Holds the detail of the traces on screen, and fetches in the background what has left memory.
/// Holding it means that even a tiny memory budget cannot take away what is being looked at.
class DetailKeeper {
public:
    DetailKeeper(Workspace& workspace, std::function<void()> onFetched)
        : workspace_(workspace),
          onFetched_(std::move(onFetched)),
          fetching_(workspace.reporter()) {}

    /// Null if it has to be fetched first.
    const Detail* find(std::uint32_t trace);
    void beginFrame() { previous_ = std::exchange(held_, {}); }
    /// Lets go of what the frame did not use, and starts to fetch what it lacked.
    void endFrame();
    void clear();

private:
    using Details = std::map<std::uint32_t, DetailSlot::Pointer>;

    Workspace& workspace_;
    std::function<void()> onFetched_;
    Details held_;
    Details previous_;
    Background fetching_;
};

}  // namespace ranklane
