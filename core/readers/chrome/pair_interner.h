#pragma once

#include <array>

#include "core/readers/chrome/chunk.h"

namespace ranklane::chrome {

/// A few dozen keys make up nearly all events. A small table, indexed by their lengths and last
/// bytes, finds those with one comparison, and without joining or hashing them.
class PairInterner {
public:
    void forget() { recent_.fill(kNone); }
    std::uint32_t intern(StringPool& pool, std::string_view first, std::string_view second) {
        const auto tail = [](std::string_view text) -> std::size_t {
            return text.empty() ? 0
                                : text.size() * 131 + static_cast<unsigned char>(text.back()) * 7 +
                                      static_cast<unsigned char>(text[text.size() / 2]) * 31;
        };
        std::uint32_t& id = recent_[(tail(first) * 17 + tail(second)) % recent_.size()];
        if (id != kNone) {
            const std::string_view known = pool[id];
            if (known.size() == first.size() + 1 + second.size() &&
                known[first.size()] == kKeySeparator && known.ends_with(second) &&
                known.starts_with(first))
                return id;
        }
        key_.assign(first).append(1, kKeySeparator).append(second);
        return id = pool.intern(key_);
    }

private:
    std::string key_;
    std::array<std::uint32_t, 512> recent_{};
};

}  // namespace ranklane::chrome
