#include "core/stored/index_file.h"

#include <fmt/format.h>
#include <zlib.h>

#include <chrono>

#include "core/base/errors.h"
#include "core/base/little_endian.h"
#include "core/io/output_file.h"
#include "core/io/sources.h"
#include "core/stored/trace_codec.h"

namespace ranklane {
namespace {

constexpr std::string_view kMagic = "\x89RANKLANE INDEX\n";
constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kLargestIndex = std::size_t{64} << 30;
constexpr std::size_t kLargestTrustedSize = std::size_t{64} << 20;

/// After the magic come these, each 8 bytes and little-endian; then the two frames.
enum Field : std::uint8_t {
    Version,
    SourceSize,
    SourceModified,
    SummaryBytes,
    DetailBytes,
    Checksum,
    FieldCount
};
constexpr std::size_t offsetOf(Field field) {
    return kMagic.size() + 8 * std::size_t{field};
}

std::uint64_t fieldOf(std::string_view bytes, Field field) {
    return readLittleEndian(bytes.substr(offsetOf(field), 8));
}

std::uint64_t checksumOf(std::initializer_list<std::string_view> parts) {
    uLong sum = 0;
    for (const std::string_view part : parts)
        sum = crc32_z(sum, reinterpret_cast<const Bytef*>(part.data()), part.size());
    return sum;
}

/// Returns the summary's frame and the detail's.
std::pair<std::string_view, std::string_view> verify(std::string_view bytes) {
    if (!isIndex(bytes) || bytes.size() < offsetOf(FieldCount))
        throw ReadError("the index is cut off");
    if (const std::uint64_t version = fieldOf(bytes, Version); version != kVersion) {
        throw ReadError(
            fmt::format("it is an index of version {}, and this Ranklane reads version {}; use a "
                        "newer one, or index the trace again",
                        version, kVersion));
    }
    const std::string_view body = bytes.substr(offsetOf(FieldCount));
    const std::uint64_t summaryBytes = fieldOf(bytes, SummaryBytes);
    if (summaryBytes > body.size() || fieldOf(bytes, DetailBytes) != body.size() - summaryBytes)
        throw ReadError("the index is cut off or has grown");
    if (checksumOf({bytes.substr(0, offsetOf(Checksum)), body}) != fieldOf(bytes, Checksum))
        throw ReadError("the index is damaged: its checksum is wrong");
    return {body.substr(0, summaryBytes), body.substr(summaryBytes)};
}

}  // namespace

SourceStamp SourceStamp::of(const std::filesystem::path& file) {
    using namespace std::chrono;
    std::error_code ignored;
    const auto modified = file_clock::to_sys(std::filesystem::last_write_time(file, ignored));
    return {std::filesystem::file_size(file, ignored),
            static_cast<std::uint64_t>(
                duration_cast<nanoseconds>(modified.time_since_epoch()).count())};
}

bool isIndex(std::string_view head) {
    return head.starts_with(kMagic);
}

std::shared_ptr<Trace> readIndex(ByteStream& bytes, const std::string& path) {
    // Where the header's sizes are plausible they spare growing the buffer.
    const std::string_view head = bytes.peek(offsetOf(FieldCount));
    const std::uint64_t stated =
        head.size() < offsetOf(FieldCount)
            ? 0
            : head.size() + fieldOf(head, SummaryBytes) + fieldOf(head, DetailBytes);
    std::string all(std::min<std::uint64_t>(stated, kLargestTrustedSize), '\0');
    all.resize(bytes.read(all));
    all += bytes.readAll(kLargestIndex);
    const auto [summary, detailFrame] = verify(all);
    auto trace = std::make_shared<Trace>(stored::decodeSummary(summary));
    auto detail = std::make_shared<const Detail>(stored::decodeDetail(detailFrame));
    stored::checkFit(*trace, *detail);
    trace->indexedFrom = std::exchange(trace->path, path);
    trace->detail = std::make_shared<DetailSlot>(std::move(detail));
    return trace;
}

void writeIndex(const Trace& trace, SourceStamp source, const std::filesystem::path& file) {
    const std::string summary = stored::encodeSummary(trace);
    const std::string detail = stored::encodeDetail(*trace.detail->get());
    std::string header(kMagic);
    for (const std::uint64_t value : {kVersion, source.size, source.modified,
                                      std::uint64_t{summary.size()}, std::uint64_t{detail.size()}})
        appendLittleEndian(header, value, 8);
    appendLittleEndian(header, checksumOf({header, summary, detail}), 8);
    OutputFile out(file);
    for (const std::string_view part :
         {std::string_view(header), std::string_view(summary), std::string_view(detail)})
        out.write(part);
    out.commit();
}

bool isCurrentIndex(const std::filesystem::path& file, SourceStamp source) {
    try {
        const std::string all = ByteStream(openFile(file)).readAll(kLargestIndex);
        verify(all);
        return SourceStamp{fieldOf(all, SourceSize), fieldOf(all, SourceModified)} == source;
    } catch (const ReadError&) {
        return false;
    }
}

}  // namespace ranklane
