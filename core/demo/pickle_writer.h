#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace ranklane::demo {

/// Plain data as a pickle of protocol 2, in the opcodes that PyTorch's own pickler uses.
std::string toPickle(const nlohmann::json& value);

}  // namespace ranklane::demo
