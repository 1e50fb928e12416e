#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ranklane {

/// Numbers distinct strings in order of first appearance. Open addressing over one text buffer:
/// a lookup allocates nothing, which matters at two lookups an event.
class StringPool {
public:
    std::uint32_t intern(std::string_view text);
    /// Valid until the next `intern`.
    std::string_view operator[](std::uint32_t id) const {
        return std::string_view(text_).substr(offsets_[id], offsets_[id + 1] - offsets_[id]);
    }
    std::uint32_t size() const { return static_cast<std::uint32_t>(offsets_.size() - 1); }
    void clear();

private:
    std::uint32_t& slotOf(std::string_view text);

    std::string text_;
    std::vector<std::size_t> offsets_{0};
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64);  ///< id + 1; 0 is free.
};

}  // namespace ranklane
