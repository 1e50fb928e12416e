#include "core/stored/section_table.h"

#include "core/base/little_endian.h"
#include "core/stored/frames.h"
#include "core/stored/varint_codec.h"

namespace ranklane::stored {
namespace {

constexpr std::string_view kEndMark = "INDEXEND";
constexpr std::size_t kEntryBytes = 24;
constexpr std::size_t kFooterBytes = 16;

}  // namespace

std::vector<Section> readSectionTable(const RandomAccess& bytes) {
    const bool hasRoom = bytes.size >= kHeaderBytes + kFooterBytes;
    const std::string footer = hasRoom ? bytes.read(bytes.size - kFooterBytes, kFooterBytes) : "";
    if (!footer.ends_with(kEndMark)) throw ReadError("the index is cut off or has grown");
    const std::uint64_t tableBytes = readLittleEndian(footer.substr(0, 4)) * kEntryBytes;
    require(tableBytes <= bytes.size - kHeaderBytes - kFooterBytes);
    const std::uint64_t tableAt = bytes.size - kFooterBytes - tableBytes;
    const std::string table = bytes.read(tableAt, tableBytes);
    if (checksumOf(table, checksumOf(bytes.read(0, kHeaderBytes))) !=
        readLittleEndian(footer.substr(4, 4)))
        throw ReadError("the index is damaged: the checksum of its table is wrong");

    std::vector<Section> sections;
    for (std::string_view entry = table; !entry.empty(); entry.remove_prefix(kEntryBytes)) {
        const BlockAddress address{
            readLittleEndian(entry.substr(8, 8)), readLittleEndian(entry.substr(16, 8)),
            static_cast<std::uint32_t>(readLittleEndian(entry.substr(4, 4)))};
        require(address.offset <= tableAt && address.size <= tableAt - address.offset);
        sections.push_back({std::string(entry.substr(0, 4)), address});
    }
    return sections;
}

bool isWhole(const RandomAccess& bytes, const Section& section) {
    constexpr std::uint64_t kPiece = 1 << 20;
    const auto [offset, size, checksum] = section.address;
    std::uint32_t sum = 0;
    for (std::uint64_t at = 0; at < size; at += kPiece)
        sum = checksumOf(bytes.read(offset + at, std::min(kPiece, size - at)), sum);
    return sum == checksum;
}

SectionWriter::SectionWriter(OutputFile& out, std::string_view header)
    : out_(out), headerChecksum_(checksumOf(header)), size_(header.size()) {
    out.write(header);
}

void SectionWriter::begin(std::string type) {
    sections_.push_back({std::move(type), {.offset = size_}});
}

BlockAddress SectionWriter::append(std::string_view bytes) {
    out_.write(bytes);
    BlockAddress& section = sections_.back().address;
    section.size += bytes.size();
    section.checksum = checksumOf(bytes, section.checksum);
    return {std::exchange(size_, size_ + bytes.size()), bytes.size(), checksumOf(bytes)};
}

void SectionWriter::finish() {
    std::string table;
    for (const auto& [type, address] : sections_) {
        table += type;
        appendLittleEndian(table, address.checksum, 4);
        appendLittleEndian(table, address.offset, 8);
        appendLittleEndian(table, address.size, 8);
    }
    const std::uint32_t checksum = checksumOf(table, headerChecksum_);
    appendLittleEndian(table, sections_.size(), 4);
    appendLittleEndian(table, checksum, 4);
    out_.write(table.append(kEndMark));
}

}  // namespace ranklane::stored
