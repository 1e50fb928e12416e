#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#include "core/base/errors.h"
#include "core/io/compressor.h"

namespace ranklane {

/// The unfinished file of a write vanished under it. Where locks do not reach across hosts, another
/// host may have taken it for the remains of a killed write.
class WriteWasRemoved : public WriteError {
public:
    using WriteError::WriteError;
};

/// Writes beside the target and renames on `commit`, so a failed or abandoned write leaves an
/// existing file whole. Every failure is a WriteError.
class OutputFile {
public:
    enum class Compression : std::uint8_t { None, Gzip, Zstd };
    /// By the name's ending: `.gz`, `.zst` or neither.
    static Compression compressionFor(const std::filesystem::path& path);

    /// Whether `path` is what a write leaves beside its target while it runs, or if it is killed.
    static bool isUnfinished(const std::filesystem::path& path);

    /// Removes what killed writes left in `folder`. A write that is under way holds a lock on its
    /// file, and is left alone.
    static void removeUnfinished(const std::filesystem::path& folder);

    explicit OutputFile(std::filesystem::path path, Compression compression = Compression::None);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    void put(std::string_view bytes);
    [[noreturn]] void fail(std::error_code cause) const;

    std::filesystem::path path_;
    std::filesystem::path target_;     ///< `path_` with links followed.
    std::filesystem::path temporary_;  ///< Empty for a device or a pipe, which is written in place.
    std::FILE* file_ = nullptr;
    int lock_ = -1;  ///< A second descriptor, so that the lock outlasts the closing.
    std::unique_ptr<Compressor> compressor_;
};

void writeWholeFile(const std::filesystem::path& path, std::string_view bytes);
/// Makes a folder and its parents; throws WriteError.
void makeFolder(const std::filesystem::path& path);

}  // namespace ranklane
