#pragma once

#include <optional>
#include <string_view>

#include "core/model/rank_list.h"

namespace ranklane {

/// Reads a group's members as PyTorch prints them: "[0, 1, 2]". A list that was shortened to
/// "[0, 2, ..., 510]" is filled in if it is evenly spaced up to `size` members; else the result
/// is empty, as it is for anything unreadable.
RankList parseRankList(std::string_view text, std::optional<int> size = std::nullopt);

}  // namespace ranklane
