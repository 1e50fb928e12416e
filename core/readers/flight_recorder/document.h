#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ranklane::recorder {

/// Plain data from a pickle or from JSON. Containers are shared, and may even contain themselves,
/// so whoever walks them must bound the walk.
struct Value {
    enum class Type : std::uint8_t { None, Bool, Integer, Real, String, List, Dict };

    Type type = Type::None;
    std::uint32_t length = 0;
    union {
        std::int64_t whole = 0;
        double real;
        const char* characters;
        std::vector<Value>* contents;  ///< A Dict's alternate: key, value.
    };

    static Value ofBool(bool value) { return {.type = Type::Bool, .whole = value ? 1 : 0}; }
    static Value ofInteger(std::int64_t value) { return {.type = Type::Integer, .whole = value}; }
    static Value ofReal(double value) { return {.type = Type::Real, .real = value}; }
    static Value ofString(std::string_view text) {
        return {.type = Type::String,
                .length = static_cast<std::uint32_t>(text.size()),
                .characters = text.data()};
    }

    bool isContainer() const { return type == Type::List || type == Type::Dict; }
    bool isTrue() const { return type == Type::Bool && whole != 0; }
    /// These give nothing for a value of another type.
    std::string_view string() const {
        return type == Type::String ? std::string_view(characters, length) : "";
    }
    std::span<const Value> items() const {
        return type == Type::List ? *contents : std::span<const Value>();
    }
    const Value& operator[](std::string_view key) const;
    /// Also takes digits in a string, as the JSON form writes some.
    std::optional<std::int64_t> integer() const;
    std::optional<double> number() const;
    /// A string as valid UTF-8, or an integer's digits.
    std::string text() const;

    template <class Visit>
    void forEachMember(Visit visit) const {
        if (type != Type::Dict) return;
        for (std::size_t i = 0; i + 1 < contents->size(); i += 2)
            visit((*contents)[i], (*contents)[i + 1]);
    }
};

/// Appends `value` as JSON. What lies past a few kilobytes becomes "…".
void appendJson(std::string& out, const Value& value);

/// Owns what its Values point to.
struct Document {
    Value root;
    /// The bytes ended early; `root` holds what was whole.
    bool cutOff = false;
    std::deque<std::string> strings;
    std::deque<std::vector<Value>> containers;

    Value makeContainer(Value::Type type) {
        return {.type = type, .contents = &containers.emplace_back()};
    }
};

}  // namespace ranklane::recorder
