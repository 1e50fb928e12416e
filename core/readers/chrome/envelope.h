#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ranklane::chrome {

/// Where a trace's JSON starts, past any text before it.
struct JsonStart {
    enum class Container : std::uint8_t { Object, Array, Lines };
    std::size_t offset = 0;
    Container container = Container::Object;
};
std::optional<JsonStart> findJsonStart(std::string_view head);

/// Reads the object around `traceEvents` piece by piece, before and after the events. It keeps
/// the text of the top-level values that matter, and passes over the rest at any size.
class Envelope {
public:
    /// Returns how much it used: all of `text`, unless the events begin inside it.
    std::size_t feed(std::string_view text);
    bool inEvents() const { return inEvents_; }
    void leaveEvents() { inEvents_ = false; }
    /// For a bare array, which has no envelope: whatever follows it is text after the JSON.
    void close() { closed_ = true; }

    bool closed() const { return closed_; }
    bool has(std::string_view key) const { return values_.contains(key); }
    /// Perhaps damaged. Empty for a key that is absent or does not matter.
    std::string_view value(std::string_view key) const;
    /// Bytes other than white space after the JSON.
    std::uint64_t textAfter() const { return textAfter_; }

private:
    void takeInString(char c);
    void takeStructure(char c);
    void endValue();

    std::map<std::string, std::string, std::less<>> values_;
    std::string key_;
    std::string value_;
    std::uint64_t textAfter_ = 0;
    std::int64_t depth_ = 0;
    bool inString_ = false;
    bool escaped_ = false;
    bool inValue_ = false;
    bool keepsValue_ = false;
    bool inEvents_ = false;
    bool sawEvents_ = false;
    bool closed_ = false;
};

}  // namespace ranklane::chrome
