#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/base/import_notes.h"

namespace ranklane {

/// Bytes that can be read once, from the start. `io` makes them and `readers` use them.
class ByteSource {
public:
    virtual ~ByteSource() = default;
    /// Returns 0 only at the end. Throws ReadError.
    virtual std::size_t read(std::span<char> into) = 0;
    /// Adds what went wrong with the bytes so far, such as a compressed stream that broke off.
    virtual void report(ImportNotes& /*notes*/) const {}
};

/// A ByteSource whose next bytes can be looked at before they are read.
class ByteStream final : public ByteSource {
public:
    explicit ByteStream(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

    /// The next `count` bytes, or all that are left. Valid until the next call.
    std::string_view peek(std::size_t count);
    /// Fills `into`, unless the stream ends first.
    std::size_t read(std::span<char> into) override;
    /// Throws ReadError past `limit` bytes, which are whole MiB or GiB.
    std::string readAll(std::size_t limit);
    void report(ImportNotes& notes) const override { source_->report(notes); }

private:
    std::size_t fill(std::span<char> into);

    std::unique_ptr<ByteSource> source_;
    std::string ahead_;
    std::size_t used_ = 0;
};

/// Throws ReadError, with the limit in MiB or GiB.
void refuseIfLarger(std::uint64_t size, std::size_t limit);

}  // namespace ranklane
