#include "core/demo/pickle_writer.h"

#include <nlohmann/json.hpp>

#include <bit>

#include "core/base/little_endian.h"

namespace ranklane::demo {
namespace {

void appendString(std::string& out, const std::string& text) {
    appendLittleEndian(out += 'X', text.size(), 4);
    out += text;
}

void append(std::string& out, const nlohmann::json& value) {
    if (value.is_object()) {
        out += "}(";
        for (const auto& member : value.items()) {
            appendString(out, member.key());
            append(out, member.value());
        }
        out += 'u';
    } else if (value.is_array()) {
        out += "](";
        for (const nlohmann::json& item : value) append(out, item);
        out += 'e';
    } else if (value.is_string()) {
        appendString(out, value.get<std::string>());
    } else if (value.is_number_integer()) {
        appendLittleEndian(out += "\x8a\x08", value.get<std::uint64_t>(), 8);
    } else if (value.is_number()) {
        appendLittleEndian(out += 'G',
                           __builtin_bswap64(std::bit_cast<std::uint64_t>(value.get<double>())), 8);
    } else if (value.is_boolean()) {
        out += value.get<bool>() ? '\x88' : '\x89';
    } else {
        out += 'N';
    }
}

}  // namespace

std::string toPickle(const nlohmann::json& value) {
    std::string out = "\x80\x02";
    append(out, value);
    return out + '.';
}

}  // namespace ranklane::demo
