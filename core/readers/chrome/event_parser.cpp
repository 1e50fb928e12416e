#include "core/readers/chrome/event_parser.h"

#include <simdjson.h>

#include <cstring>

#include "core/readers/chrome/pair_interner.h"
#include "core/readers/chrome/plain_numbers.h"
#include "core/readers/json/repair.h"
#include "core/text/json_fields.h"
#include "core/text/strings.h"

namespace ranklane::chrome {
namespace {

namespace sj = simdjson::ondemand;
static_assert(EventParser::kRoomAfter >= simdjson::SIMDJSON_PADDING + 2);

constexpr int kMicrosecondDigits = 3;

/// `key` points just past a key's opening quote, and `name` ends with the closing one.
template <std::size_t Size>
bool keyIs(const char* key, const char (&name)[Size]) {  // NOLINT(*-avoid-c-arrays): a literal
    return std::memcmp(key, name, Size - 1) == 0;
}

std::uint64_t idOf(std::string_view text) {
    const bool hex = text.starts_with("0x");
    const char* end = text.data() + text.size();
    std::uint64_t id = 0;
    const auto result = std::from_chars(text.data() + (hex ? 2 : 0), end, id, hex ? 16 : 10);
    return result.ec == std::errc() && result.ptr == end ? id : std::hash<std::string_view>{}(text);
}

}  // namespace

class EventParser::Walk {
public:
    /// `array` has its brackets, and padding after it.
    bool run(std::string_view array, Chunk& chunk) {
        hasEscapes_ = contains(array, "\\");
        labels_.forget();
        tracks_.forget();
        const auto error =
            parser_.iterate(array.data(), array.size(), array.size() + simdjson::SIMDJSON_PADDING)
                .get(document_);
        if (error == simdjson::MEMALLOC) throw std::bad_alloc();
        sj::array events;
        if (error != simdjson::SUCCESS || failed(document_.get_array().get(events))) return false;
        for (auto element : events) {
            sj::object object;
            if (failed(element.get_object().get(object)) || !readEvent(object, chunk)) return false;
        }
        // A bracket in the middle of the text may have closed the array early.
        return document_.current_location().error() == simdjson::OUT_OF_BOUNDS;
    }

private:
    struct Fields {
        RawEvent event;
        std::string_view name, category, pid, tid, id, args;
    };

    static bool failed(simdjson::error_code error) { return error != simdjson::SUCCESS; }

    /// simdjson checks only what is read, so every value of a container is visited: args are kept
    /// as text, and that text must be valid.
    [[gnu::flatten, gnu::noinline]] bool check(sj::value& value, int depth) {
        const auto isValid = [&](sj::value& inner) {
            std::string_view ignored;
            return scalar(inner, ignored, depth + 1);
        };
        if (depth > json::kMaxDepth) return false;
        if (value.raw_json_token().starts_with('[')) {
            sj::array array;
            if (failed(value.get_array().get(array))) return false;
            for (auto element : array) {
                if (failed(element.error()) || !isValid(element.value_unsafe())) return false;
            }
            return true;
        }
        sj::object object;
        if (failed(value.get_object().get(object))) return false;
        for (auto field : object) {
            if (failed(field.error()) || (hasEscapes_ && failed(field.unescaped_key().error())))
                return false;
            if (!isValid(field.value_unsafe().value())) return false;
        }
        return true;
    }

    /// Gives a string's content or another scalar's own text. Null and containers give nothing.
    [[gnu::always_inline]] bool scalar(sj::value& value, std::string_view& text, int depth = 2) {
        const std::string_view token = trimmedRight(value.raw_json_token());
        if (token.empty()) return false;
        if (token.front() == '"') {
            if (hasEscapes_ && contains(token, "\\")) return !failed(value.get_string().get(text));
            if (token.size() < 2 || token.back() != '"') return false;
            text = token.substr(1, token.size() - 2);
            return !failed(value.get_raw_json_string().error());
        }
        if (token.front() == '{' || token.front() == '[') return check(value, depth);
        if (token.front() == 'n') return token == "null";
        text = token;
        return isPlainInteger(token) || json::isNumber(token) || token == "true" ||
               token == "false";
    }

    bool time(sj::value& value, RawEvent& event, bool isDuration) {
        std::string_view text;
        auto nanos = plainMicroseconds(trimmedRight(value.raw_json_token()));
        if (!nanos) {
            if (value.raw_json_token().starts_with('"')) event.timeWasString = true;
            if (!scalar(value, text)) return false;
            nanos = parseScaled(trimmed(text), kMicrosecondDigits);
        }
        if (isDuration) {
            event.duration = nanos.value_or(0);
            event.hasDuration = nanos.has_value();
            event.badDuration = !nanos && !text.empty();
        } else {
            event.time = nanos.value_or(0);
            event.hasTime = nanos.has_value();
        }
        return true;
    }

    bool args(sj::value& value, std::string_view& text) {
        const char* first = value.raw_json_token().data();
        const bool isContainer = *first == '{' || *first == '[';
        if (!isContainer) text = trimmedRight(value.raw_json_token());
        if (std::string_view ignored; !scalar(value, ignored)) return false;
        const char* next = nullptr;
        if (isContainer && failed(document_.current_location().get(next))) return false;
        if (isContainer) text = trimmedRight({first, next});
        return true;
    }

    bool scopedId(sj::value& value, Fields& fields) {
        if (!value.raw_json_token().starts_with('{')) return scalar(value, fields.id);
        sj::object object;
        if (failed(value.get_object().get(object))) return false;
        for (auto field : object) {
            if (failed(field.error())) return false;
            fields.event.localId = keyIs(field.value_unsafe().key().raw(), "local\"");
            if (!scalar(field.value_unsafe().value(), fields.id)) return false;
        }
        return true;
    }

    [[gnu::always_inline]] bool readField(const char* key, sj::value& value, Fields& fields) {
        RawEvent& event = fields.event;
        if (keyIs(key, "ts\"")) return time(value, event, false);
        if (keyIs(key, "pid\"")) return scalar(value, fields.pid);
        if (keyIs(key, "tid\"")) return scalar(value, fields.tid);
        if (keyIs(key, "cat\"")) return scalar(value, fields.category);
        if (keyIs(key, "name\"")) return scalar(value, fields.name);
        if (keyIs(key, "dur\"")) return time(value, event, true);
        if (keyIs(key, "args\"")) return args(value, fields.args);
        if (keyIs(key, "id\"") || keyIs(key, "bind_id\"")) return scalar(value, fields.id);
        if (keyIs(key, "id2\"")) return scopedId(value, fields);
        std::string_view text;
        if (!scalar(value, text)) return false;
        if (keyIs(key, "ph\""))
            event.phase = text.size() == 1 ? text.front() : '\0';
        else if (keyIs(key, "bp\""))
            event.bindsToEnclosing = text == "e";
        else if (keyIs(key, "flow_in\""))
            event.flowIn = text == "true";
        else if (keyIs(key, "flow_out\""))
            event.flowOut = text == "true";
        else if (keyIs(key, "measured\""))
            event.unmeasured = text == "false";
        return true;
    }

    /// The hottest code of a load. The compiler's budget for inlining runs out before it.
    [[gnu::flatten]] bool readEvent(sj::object& object, Chunk& chunk) {
        Fields fields;
        for (auto field : object) {
            if (failed(field.error())) return false;
            if (!readField(field.value_unsafe().key().raw(), field.value_unsafe().value(), fields))
                return false;
        }
        RawEvent& event = fields.event;
        if (!fields.id.empty()) event.id = idOf(fields.id);
        if (event.phase == 'C' && !fields.id.empty()) {
            fields.name = scratch_.assign(fields.name).append(" ").append(fields.id);
        }
        event.label = labels_.intern(chunk.labels, fields.category, fields.name);
        event.track = tracks_.intern(chunk.tracks, fields.pid, fields.tid);
        if (fields.name == "[memory]") readMemory(fields.args, chunk);
        if (fields.args.size() > 2 && fields.args.front() == '{') {
            event.args = chunk.args.add(fields.args);
        } else if (!isOneOf(fields.args, {"", "{}", "[]", "null"})) {
            event.args =
                chunk.args.add(scratch_.assign("{\"value\": ").append(fields.args).append("}"));
        }
        chunk.events.push_back(event);
        return true;
    }

    static void readMemory(std::string_view args, Chunk& chunk) {
        const auto allocated = json::scanInteger(args, "\"Total Allocated\"");
        const auto reserved = json::scanInteger(args, "\"Total Reserved\"");
        const auto device = json::scanInteger(args, "\"Device Id\"");
        if (!allocated || !device) return;
        chunk.memory.push_back({static_cast<std::uint32_t>(chunk.events.size()),
                                static_cast<int>(std::clamp<std::int64_t>(*device, -1, INT32_MAX)),
                                *allocated, reserved.value_or(0)});
    }

    sj::parser parser_;
    sj::document document_;
    PairInterner labels_;
    PairInterner tracks_;
    std::string scratch_;
    bool hasEscapes_ = false;
};

EventParser::EventParser() : walk_(std::make_unique<Walk>()) {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::span<char> text, Chunk& chunk) {
    std::string_view events = trimmedRight({text.data(), text.size()});
    if (events.ends_with(',')) events = trimmedRight(events.substr(0, events.size() - 1));
    if (!events.ends_with('}')) return false;

    // Brackets are put in place, which spares a copy of every byte of the file.
    char* const before = text.data() - 1;
    char* const after = text.data() + events.size();
    const std::array<char, 3> replaced = {std::exchange(*before, '['), std::exchange(after[0], ']'),
                                          std::exchange(after[1], ' ')};
    const std::size_t eventCount = chunk.events.size();
    const std::size_t memoryCount = chunk.memory.size();
    const std::uint32_t argsCount = chunk.args.count();
    const bool valid = walk_->run({before, after + 1}, chunk);
    *before = replaced[0];
    after[0] = replaced[1];
    after[1] = replaced[2];
    if (!valid) {
        chunk.events.resize(eventCount);
        chunk.memory.resize(memoryCount);
        chunk.args.truncate(argsCount);
    }
    return valid;
}

}  // namespace ranklane::chrome
