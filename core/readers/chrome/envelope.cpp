#include "core/readers/chrome/envelope.h"

#include "core/readers/reader.h"
#include "core/text/strings.h"

namespace ranklane::chrome {
namespace {

constexpr std::size_t kNpos = std::string_view::npos;
constexpr std::size_t kLongestKey = 64;
constexpr std::size_t kLongestValue = std::size_t{64} << 20;

bool opensObject(std::string_view head, std::size_t at) {
    return head.substr(at).starts_with('{') &&
           head.substr(skipSpace(head, at + 1)).starts_with('"');
}

std::optional<std::size_t> findEnvelope(std::string_view head) {
    const std::size_t key = head.find("\"traceEvents\"");
    if (key == kNpos) return std::nullopt;
    // Text before the JSON may hold braces of its own; the limit keeps this linear.
    int triesLeft = 16;
    for (std::size_t at = head.find('{'); at < key && triesLeft > 0; at = head.find('{', at + 1)) {
        if (!opensObject(head, at)) continue;
        --triesLeft;
        Envelope envelope;
        envelope.feed(head.substr(at));
        if (envelope.inEvents()) return at;
    }
    return std::nullopt;
}

std::optional<std::size_t> findEventArray(std::string_view head) {
    const std::size_t phase = head.find("\"ph\"");
    if (phase == kNpos) return std::nullopt;
    for (std::size_t at = head.find('['); at < phase; at = head.find('[', at + 1)) {
        if (head.substr(skipSpace(head, at + 1)).starts_with('{')) return at;
    }
    return std::nullopt;
}

}  // namespace

std::optional<JsonStart> findJsonStart(std::string_view head) {
    using Container = JsonStart::Container;
    if (const auto at = findEnvelope(head)) return JsonStart{*at, Container::Object};
    if (const auto at = findEventArray(head)) return JsonStart{*at, Container::Array};
    const std::size_t first = skipSpace(head, 0);
    if (!opensObject(head, first)) return std::nullopt;
    Envelope envelope;
    envelope.feed(head);
    if (envelope.has("ph")) return JsonStart{first, Container::Lines};
    // The header may be longer than the head.
    if (!envelope.closed() && head.size() >= kHeadBytes) return JsonStart{first, Container::Object};
    return std::nullopt;
}

std::string_view Envelope::value(std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? std::string_view() : found->second;
}

std::size_t Envelope::feed(std::string_view text) {
    std::size_t used = 0;
    for (; used < text.size() && !inEvents_; ++used) {
        const char c = text[used];
        if (closed_) {
            textAfter_ += isSpace(c) ? 0 : 1;
            continue;
        }
        if (keepsValue_ && value_.size() < kLongestValue) value_ += c;
        if (inString_)
            takeInString(c);
        else
            takeStructure(c);
    }
    return used;
}

void Envelope::takeInString(char c) {
    // No valid string holds a newline, so one ends a string that a raw quote or backslash derailed.
    if (c == '\n' || (c == '"' && !escaped_)) {
        inString_ = false;
    } else if (!inValue_ && key_.size() < kLongestKey) {
        key_ += c;
    }
    escaped_ = c == '\\' && !escaped_;
}

void Envelope::takeStructure(char c) {
    if (c == '"') {
        inString_ = true;
        if (!inValue_) key_.clear();
    } else if (c == '[' && depth_ == 1 && key_ == "traceEvents" && !sawEvents_) {
        inEvents_ = sawEvents_ = true;
    } else if (c == '[' || c == '{') {
        ++depth_;
    } else if (c == ']' || c == '}') {
        closed_ = --depth_ <= 0;
        if (closed_) endValue();
    } else if (c == ',' && depth_ == 1) {
        endValue();
    } else if (c == ':' && depth_ == 1 && !inValue_) {
        inValue_ = true;
        keepsValue_ =
            isOneOf(key_, {"schemaVersion", "deviceProperties", "computeProperties",
                           "distributedInfo", "baseTimeNanoseconds", "host_name", "simulated"});
    }
}

void Envelope::endValue() {
    // The value's last byte is the comma or brace that ended it; it also ends a bare number.
    if (inValue_ && (keepsValue_ || values_.size() < 1000)) values_[key_] = std::move(value_);
    value_.clear();
    inValue_ = keepsValue_ = false;
}

}  // namespace ranklane::chrome
