#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/slice.h"

namespace ranklane {

/// The args of consecutive events: JSON texts, each ended by a NUL, as one zstd frame.
struct ArgsBlock {
    ArgsId first = 0;
    std::uint32_t count = 0;
    std::string packed;
};

/// Args texts on their way into a block.
class ArgsBuffer {
public:
    /// Returns the text's index within this buffer.
    std::uint32_t add(std::string_view json);
    std::string_view operator[](std::uint32_t index) const;
    std::uint32_t count() const { return static_cast<std::uint32_t>(offsets_.size() - 1); }
    std::size_t bytes() const { return text_.size(); }
    void truncate(std::uint32_t count);
    ArgsBlock pack() const;
    void unpack(const ArgsBlock& block);

private:
    std::string text_;
    std::vector<std::size_t> offsets_{0};
};

/// Every event's args, kept as compressed text and parsed only when someone asks.
class ArgsStore {
public:
    ArgsId add(std::string_view json);
    /// Returns the id of the block's first text.
    ArgsId add(ArgsBlock block);
    /// Packs what `add` has buffered. Reading needs it.
    void flush();

    const std::vector<ArgsBlock>& blocks() const { return blocks_; }
    ArgsId size() const { return packedCount_ + pending_.count(); }
    std::size_t memoryBytes() const;

private:
    std::vector<ArgsBlock> blocks_;
    ArgsId packedCount_ = 0;
    ArgsBuffer pending_;
};

/// Keeps one block unpacked, so reading in id order unpacks each block once.
class ArgsReader {
public:
    explicit ArgsReader(const ArgsStore& store) : store_(store) {}
    /// Empty for kNone. Valid until the next call.
    std::string_view text(ArgsId id);

private:
    const ArgsStore& store_;
    ArgsId first_ = 0;
    ArgsBuffer block_;
};

}  // namespace ranklane
