#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

/// Reads JSON whose shape nobody promised: what is absent or of another type comes back empty.
namespace ranklane::json {

using Value = nlohmann::json;

/// Null if `text` is not valid JSON.
Value parse(std::string_view text);
/// Null if `object` is no object or lacks the key.
const Value& member(const Value& object, std::string_view key);
/// Also takes a whole number that is written as a string or with a fraction of zero.
std::optional<std::int64_t> integer(const Value& value);
/// An integer that is fit to be a rank, a device or a group's size.
std::optional<int> smallInteger(const Value& value);
std::optional<double> number(const Value& value);
/// A string as it is, null as nothing, anything else as JSON.
std::string text(const Value& value);
/// The product of a list of dimensions. An empty list is a scalar.
std::optional<std::int64_t> elementCount(const Value& dimensions);
/// The sum over a list of lists of dimensions.
std::optional<std::int64_t> totalElementCount(const Value& tensors);

/// The integer after `"key":` in valid JSON, found without parsing. For hot paths only: it would
/// also find the key inside a nested object.
std::optional<std::int64_t> scanInteger(std::string_view json, std::string_view quotedKey);

}  // namespace ranklane::json
