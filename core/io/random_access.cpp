#include "core/io/random_access.h"

#include <unistd.h>

#include "core/base/errors.h"
#include "core/io/spill_file.h"

namespace ranklane {
namespace fs = std::filesystem;

std::string readAt(int descriptor, std::uint64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    for (std::size_t done = 0; done < count;) {
        const ssize_t got =
            pread(descriptor, bytes.data() + done, count - done, static_cast<off_t>(offset + done));
        if (got == 0) throw ReadError("it is cut off");
        if (got < 0 && errno != EINTR)
            throw ReadError("it cannot be read: " + std::generic_category().message(errno));
        done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
    }
    return bytes;
}

RandomAccess accessFile(const fs::path& path) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(path, error);
    if (error) throw ReadError("it cannot be opened: " + error.message());
    return {
        size, [whole = fs::absolute(path).string()](std::uint64_t offset, std::size_t count) {
            const auto close = [](std::FILE* file) { std::fclose(file); };
            const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(whole.c_str(), "rb"));
            if (!file)
                throw ReadError("it cannot be opened: " + std::generic_category().message(errno));
            return readAt(fileno(file.get()), offset, count);
        }};
}

RandomAccess accessCopyOf(ByteStream& bytes) {
    constexpr std::size_t kLargestInMemory = std::size_t{4} << 20;
    std::string piece(kLargestInMemory, '\0');
    std::uint64_t size = bytes.read(piece);
    if (size < kLargestInMemory) {
        const auto all = std::make_shared<const std::string>(piece, 0, size);
        const auto read = [all](std::uint64_t offset, std::size_t count) {
            if (offset > all->size() || count > all->size() - offset)
                throw ReadError("it is cut off");
            return all->substr(offset, count);
        };
        return {size, read, size};
    }
    const auto file = std::make_shared<SpillFile>();
    for (std::size_t got = size; got > 0; size += got) {
        file->append(std::string_view(piece).substr(0, got));
        got = bytes.read(piece);
    }
    return {size, [file](std::uint64_t offset, std::size_t count) {
                return file->read({offset, count});
            }};
}

}  // namespace ranklane
