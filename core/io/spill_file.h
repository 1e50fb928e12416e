#pragma once

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>

namespace ranklane {

/// A nameless file for what does not fit in memory. It is made on first use in the user's cache
/// folder (the temporary folder is often memory itself), and vanishes with the process.
class SpillFile {
public:
    struct Piece {
        std::uint64_t offset = 0;
        std::size_t size = 0;
    };

    SpillFile() = default;
    ~SpillFile();
    SpillFile(const SpillFile&) = delete;
    SpillFile& operator=(const SpillFile&) = delete;

    /// Throws WriteError.
    Piece append(std::string_view bytes);
    /// Throws ReadError.
    std::string read(Piece piece) const;
    /// Gives a piece's room back to the file system, where that can take it.
    void release(Piece piece) const;

private:
    std::mutex mutex_;
    std::FILE* file_ = nullptr;
    std::uint64_t size_ = 0;
};

}  // namespace ranklane
