#pragma once

#include <filesystem>
#include <functional>

#include "core/base/byte_stream.h"

namespace ranklane {

/// Bytes that can be read in any order, from any thread.
struct RandomAccess {
    std::uint64_t size = 0;
    /// Gives exactly the bytes asked for, or throws ReadError.
    std::function<std::string(std::uint64_t offset, std::size_t count)> read;
    std::size_t heldBytes = 0;  ///< The memory that this keeps.
};

/// The file is opened for each read: a job has more files than a process may hold open.
RandomAccess accessFile(const std::filesystem::path& path);
/// Keeps the rest of a stream: in memory if it is small, else in a SpillFile.
RandomAccess accessCopyOf(ByteStream& bytes);

/// For an open descriptor. Throws ReadError unless all `count` bytes are there.
std::string readAt(int descriptor, std::uint64_t offset, std::size_t count);

}  // namespace ranklane
