#include "core/io/spill_file.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "core/base/errors.h"
#include "core/io/random_access.h"

namespace ranklane {
namespace fs = std::filesystem;
namespace {

std::FILE* openNameless() {
    for (const auto& [variable, below] :
         {std::pair("XDG_CACHE_HOME", "."), {"HOME", ".cache"}, {"TMPDIR", "."}}) {
        const char* folder = std::getenv(variable);
        if (folder == nullptr || *folder == '\0') continue;
        const fs::path path =
            fs::path(folder) / below / fmt::format("ranklane-{:08x}.spill", std::random_device()());
        if (std::FILE* file = std::fopen(path.c_str(), "w+bx")) {
            std::remove(path.c_str());
            return file;
        }
    }
    return std::tmpfile();
}

}  // namespace

SpillFile::~SpillFile() {
    if (file_ != nullptr) std::fclose(file_);
}

SpillFile::Piece SpillFile::append(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr) {
        file_ = openNameless();
        // Unbuffered, so that a failed write leaves nothing behind to fail a later read.
        if (file_ != nullptr) std::setvbuf(file_, nullptr, _IONBF, 0);
    }
    if (file_ == nullptr || std::fseek(file_, static_cast<long>(size_), SEEK_SET) != 0 ||
        std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
        throw WriteError("cannot write to the cache folder: " +
                         std::generic_category().message(errno));
    }
    size_ += bytes.size();
    return {size_ - bytes.size(), bytes.size()};
}

std::string SpillFile::read(Piece piece) const {
    return readAt(fileno(file_), piece.offset, piece.size);
}

void SpillFile::release([[maybe_unused]] Piece piece) const {
#ifdef FALLOC_FL_PUNCH_HOLE
    fallocate(fileno(file_), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(piece.offset), static_cast<off_t>(piece.size));
#endif
}

}  // namespace ranklane
