#include "core/text/json_fields.h"

#include <cmath>

#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::json {

Value parse(std::string_view text) {
    Value value = Value::parse(text, nullptr, false);
    return value.is_discarded() ? Value() : std::move(value);
}

const Value& member(const Value& object, std::string_view key) {
    static const Value kNull;
    const auto found = object.find(std::string(key));
    return found == object.end() ? kNull : *found;
}

std::optional<std::int64_t> integer(const Value& value) {
    if (value.is_string()) return parseNumber<std::int64_t>(value.get_ref<const std::string&>());
    if (value.is_number_unsigned() && value.get<std::uint64_t>() > INT64_MAX) return std::nullopt;
    if (value.is_number_integer()) return value.get<std::int64_t>();
    const auto real = number(value);
    if (!real || std::abs(*real) > 4e18 || *real != std::floor(*real)) return std::nullopt;
    return static_cast<std::int64_t>(*real);
}

std::optional<int> smallInteger(const Value& value) {
    const auto whole = integer(value);
    return whole && isValidRank(*whole) ? std::optional(static_cast<int>(*whole)) : std::nullopt;
}

std::optional<double> number(const Value& value) {
    if (value.is_number()) return value.get<double>();
    if (!value.is_string()) return std::nullopt;
    const auto real = parseNumber<double>(value.get_ref<const std::string&>());
    return real && std::isfinite(*real) ? real : std::nullopt;
}

std::string text(const Value& value) {
    if (value.is_null()) return {};
    return value.is_string() ? value.get<std::string>() : value.dump();
}

std::optional<std::int64_t> elementCount(const Value& dimensions) {
    if (!dimensions.is_array()) return std::nullopt;
    std::int64_t product = 1;
    for (const Value& each : dimensions) {
        const auto size = integer(each);
        if (!size || *size < 0 || __builtin_mul_overflow(product, *size, &product))
            return std::nullopt;
    }
    return product;
}

std::optional<std::int64_t> totalElementCount(const Value& tensors) {
    if (!tensors.is_array() || tensors.empty()) return std::nullopt;
    std::int64_t sum = 0;
    for (const Value& each : tensors) {
        const auto count = elementCount(each);
        if (!count || __builtin_add_overflow(sum, *count, &sum)) return std::nullopt;
    }
    return sum;
}

std::optional<std::int64_t> scanInteger(std::string_view json, std::string_view quotedKey) {
    // Quotes are everywhere, so the search starts at the key's first letter.
    std::size_t at = 0;
    do {
        at = json.find(quotedKey.substr(1), at + 1);
        if (at == std::string_view::npos) return std::nullopt;
    } while (json[at - 1] != '"');
    at = skipSpace(json, at + quotedKey.size() - 1);
    if (at == json.size() || json[at] != ':') return std::nullopt;
    at = skipSpace(json, at + 1);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(json.data() + at, json.data() + json.size(), value);
    return error == std::errc() ? std::optional(value) : std::nullopt;
}

}  // namespace ranklane::json
