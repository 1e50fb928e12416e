#pragma once

#include <filesystem>

#include "core/base/byte_stream.h"
#include "core/model/trace.h"

/// One trace, ready to show. docs/formats.md describes the bytes.
namespace ranklane {

inline constexpr const char* kIndexEnding = ".ranklane-index";

/// Tells whether a file has changed since it was indexed.
struct SourceStamp {
    std::uint64_t size = 0;
    std::uint64_t modified = 0;

    static SourceStamp of(const std::filesystem::path& file);
    bool operator==(const SourceStamp&) const = default;
};

bool isIndex(std::string_view head);
/// Reads the summary. Detail is read when it is needed: from `diskPath`, which must then stay as
/// it is, or with none from a copy of `bytes`. Throws ReadError for a damaged or newer file.
std::shared_ptr<Trace> readIndex(ByteStream& bytes, const std::string& path,
                                 const std::filesystem::path& diskPath = {},
                                 std::shared_ptr<BlockCache> cache = {});
/// Atomic. Throws WriteError, or ReadError for detail that cannot be read.
void writeIndex(const Trace& trace, SourceStamp source, const std::filesystem::path& file);
/// Whether `file` is an index of this version, undamaged, that was made from such a source.
bool isCurrentIndex(const std::filesystem::path& file, SourceStamp source);

}  // namespace ranklane
