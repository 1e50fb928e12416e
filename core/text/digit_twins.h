#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

/// A log prints a few statements millions of times. Two texts are *twins* if they differ only where
/// both have a digit, so most of what is worked out for one holds for the other.
namespace ranklane {

bool areTwins(std::string_view a, std::string_view b);
/// Twins share it.
std::uint64_t hashOfTwins(std::string_view text);
/// The twin whose digits are all 0.
std::string zeroedTwin(std::string_view text);

/// Keeps `Facts` about texts that were seen lately, and forgets those of others. For one thread.
template <class Facts>
class TwinMemo {
public:
    /// As they were left for a twin of `text`, or else new. Valid until the next call.
    Facts& about(std::string_view text) {
        if (areTwins(entries_[latest_].text, text)) return entries_[latest_].facts;
        if (text.size() > kLongestText) return unkept_ = Facts();
        latest_ = hashOfTwins(text) >> 56U;
        Entry& entry = entries_[latest_];
        if (!areTwins(entry.text, text)) {
            entry.text = text;
            entry.facts = Facts();
        }
        return entry.facts;
    }

private:
    static constexpr std::size_t kLongestText = 2048;
    struct Entry {
        std::string text;
        Facts facts{};
    };

    std::array<Entry, 256> entries_;
    std::size_t latest_ = 0;
    Facts unkept_{};
};

}  // namespace ranklane
