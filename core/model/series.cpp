#include "core/model/series.h"

#include <cfloat>
#include <cmath>
#include <utility>

#include "core/model/packed_rows.h"

namespace ranklane {
namespace {

/// Packed rows cannot go to disk, so only those are packed that then take little more than a Block.
constexpr std::size_t kMostPackedBytes = 4096;

template <class T>
char* putInRow(char* at, T value) {
    std::memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

}  // namespace

TimeRange SeriesTable::times() const {
    TimeRange all;
    for (const Chunk& chunk : chunks) all.include(chunk.times);
    return all;
}

std::shared_ptr<const ByteBlock> SeriesTable::rowsOf(const Chunk& chunk) const {
    if (chunk.block) return std::static_pointer_cast<const ByteBlock>(chunk.block->borrow());
    return std::make_shared<const ByteBlock>(BlockContent::Type::Scratch,
                                             unpackRows(chunk.packed, chunk.rows, rowBytes()));
}

void SeriesWriter::add(RowPlace place, std::span<const double> values) {
    const std::size_t width = table_.rowBytes();
    // Ranks may be many with a few rows each, so the room grows only as it is needed.
    if (bytes_.size() < (open_.rows + 1) * width)
        bytes_.resize(width * (table_.chunks.empty() ? std::max(4U, 2 * open_.rows)
                                                     : SeriesTable::kRowsInChunk));
    char* at = putInRow(bytes_.data() + open_.rows * width, place.time);
    if (table_.isOfGpu) {
        for (const double value : values)
            at = putInRow(at,
                          static_cast<float>(std::abs(value) > FLT_MAX ? value * INFINITY : value));
    } else {
        at = putInRow(putInRow(at, place.step), place.line);
        for (const double value : values) at = putInRow(at, value);
    }
    open_.times.include(place.time);
    if (++open_.rows == SeriesTable::kRowsInChunk) seal();
}

void SeriesWriter::seal() {
    if (open_.rows == 0) return;
    bytes_.resize(open_.rows * table_.rowBytes());
    if (!table_.isOfGpu && bytes_.size() <= kMostPackedBytes) {
        open_.packed = packRows(std::exchange(bytes_, {}), table_.rowBytes());
    } else {
        bytes_.shrink_to_fit();
        open_.block = cache_->hold(std::make_shared<const ByteBlock>(BlockContent::Type::Scratch,
                                                                     std::exchange(bytes_, {})));
    }
    table_.chunks.push_back(std::exchange(open_, {}));
}

SeriesTable SeriesWriter::finish() && {
    seal();
    return std::move(table_);
}

}  // namespace ranklane
