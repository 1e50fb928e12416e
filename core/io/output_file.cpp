#include "core/io/output_file.h"

#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include <functional>
#include <random>
#include <utility>

#include "core/model/errors.h"

namespace ranklane {
namespace fs = std::filesystem;
namespace {

std::error_code lastError() {
    return {errno, std::generic_category()};
}

}  // namespace

class OutputFile::Encoder {
public:
    Encoder(Compression compression, std::function<void(std::string_view)> put)
        : put_(std::move(put)) {
        constexpr int kGzipLevel = 3;
        if (compression == Compression::Zstd) {
            zstd_ = ZSTD_createCCtx();
            if (zstd_ == nullptr) throw std::bad_alloc();
            ZSTD_CCtx_setParameter(zstd_, ZSTD_c_checksumFlag, 1);
        } else if (deflateInit2(&gzip_, kGzipLevel, Z_DEFLATED, 16 + MAX_WBITS, 8,
                                Z_DEFAULT_STRATEGY) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~Encoder() {
        if (zstd_ != nullptr)
            ZSTD_freeCCtx(zstd_);
        else
            deflateEnd(&gzip_);
    }
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;

    void encode(std::string_view bytes, bool last) {
        if (zstd_ != nullptr)
            encodeZstd(bytes, last);
        else
            encodeGzip(bytes, last);
    }

private:
    void encodeZstd(std::string_view bytes, bool last) {
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        for (bool more = true; more;) {
            ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
            const std::size_t left =
                ZSTD_compressStream2(zstd_, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
            if (ZSTD_isError(left) != 0) throw std::bad_alloc();
            put_({buffer_.data(), out.pos});
            more = last ? left > 0 : in.pos < in.size;
        }
    }

    void encodeGzip(std::string_view bytes, bool last) {
        gzip_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        gzip_.avail_in = static_cast<uInt>(bytes.size());
        do {
            gzip_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
            gzip_.avail_out = static_cast<uInt>(buffer_.size());
            deflate(&gzip_, last ? Z_FINISH : Z_NO_FLUSH);
            put_({buffer_.data(), buffer_.size() - gzip_.avail_out});
        } while (gzip_.avail_out == 0);
    }

    std::function<void(std::string_view)> put_;
    std::string buffer_ = std::string(std::size_t{256} << 10, '\0');
    ZSTD_CCtx* zstd_ = nullptr;
    z_stream gzip_{};
};

OutputFile::Compression OutputFile::compressionFor(const fs::path& path) {
    if (path.extension() == ".gz") return Compression::Gzip;
    return path.extension() == ".zst" ? Compression::Zstd : Compression::None;
}

OutputFile::OutputFile(fs::path path, Compression compression) : path_(std::move(path)) {
    if (compression != Compression::None) {
        encoder_ =
            std::make_unique<Encoder>(compression, [this](std::string_view bytes) { put(bytes); });
    }
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        file_ = std::fopen(path_.c_str(), "wb");
    } else {
        target_ = fs::weakly_canonical(path_, error);
        if (error) fail(error);
        temporary_ =
            target_.parent_path() / fmt::format(".ranklane-{:08x}.part", std::random_device()());
        file_ = std::fopen(temporary_.c_str(), "wbx");
    }
    if (file_ == nullptr) fail(lastError());
}

OutputFile::~OutputFile() {
    if (file_ != nullptr) std::fclose(file_);
    std::error_code ignored;
    if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::fail(std::error_code cause) const {
    throw WriteError(fmt::format("cannot write {}: {}", path_.string(), cause.message()));
}

void OutputFile::put(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
        fail(lastError());
}

void OutputFile::write(std::string_view bytes) {
    if (!encoder_) return put(bytes);
    constexpr std::size_t kPiece = std::size_t{1} << 30;  // zlib counts in 32 bits.
    for (std::size_t at = 0; at < bytes.size(); at += kPiece)
        encoder_->encode(bytes.substr(at, kPiece), false);
}

void OutputFile::commit() {
    if (encoder_) encoder_->encode({}, true);
    if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(lastError());
    if (temporary_.empty()) return;
    std::error_code error;
    fs::rename(temporary_, target_, error);
    if (error) fail(error);
    temporary_.clear();
}

void writeWholeFile(const fs::path& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

void makeFolder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error)
        throw WriteError(
            fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
}

}  // namespace ranklane
