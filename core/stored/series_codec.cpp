#include "core/stored/series_codec.h"

#include "core/stored/detail_records.h"
#include "core/stored/frames.h"
#include "core/stored/trace_checks.h"

namespace ranklane::stored {
namespace {

struct ChunkRecord {
    std::uint32_t rows = 0;
    TimeRange times;
    BlockAddress block;
};
struct TableRecord {
    SeriesTable table;
    std::vector<ChunkRecord> chunks;
};

void fieldsOf(Is<ChunkRecord> auto& x, auto& visit) {
    visit(x.rows, x.times, x.block);
}
void fieldsOf(Is<TableRecord> auto& x, auto& visit) {
    auto& own = x.table;
    visit(own.isOfGpu, own.hasTimes, own.countsEpochs, own.host, own.gpu, own.busId, own.writer,
          own.section, own.columns, x.chunks);
}

BlockOrigin originOfRows(const BlockFilePointer& file, BlockAddress address, std::size_t size) {
    return {address, [file, address, size]() -> ContentPointer {
                try {
                    std::string rows = unpackFrame(file->read(address));
                    require(rows.size() == size);
                    return std::make_shared<const ByteBlock>(BlockContent::Type::Scratch,
                                                             std::move(rows));
                } catch (const ReadError& error) {
                    throw ReadError(file->explain(error.what()));
                }
            }};
}

}  // namespace

std::string encodeSeries(const Trace& trace,
                         const std::function<BlockAddress(std::string_view)>& place) {
    std::vector<TableRecord> records;
    for (const SeriesTable& table : trace.series) {
        records.push_back({table});
        for (const SeriesTable::Chunk& chunk : table.chunks)
            records.back().chunks.push_back(
                {chunk.rows, chunk.times, place(packFrame(encodeBlock(*table.rowsOf(chunk))))});
    }
    Encoder out;
    out(records);
    return packFrame(out.bytes);
}

void decodeSeries(std::string_view bytes, const BlockFilePointer& file, BlockCache& cache,
                  Trace& trace) {
    const std::string plain = unpackFrame(bytes);
    for (auto& [table, chunks] : Decoder(plain).next<std::vector<TableRecord>>()) {
        require(!chunks.empty() && (table.writer == kNone || table.writer < trace.writers.size()));
        for (const std::uint32_t column : table.columns)
            require(column < trace.seriesColumns.size());
        for (const ChunkRecord& chunk : chunks) {
            require(chunk.rows == SeriesTable::kRowsInChunk ||
                    (&chunk == &chunks.back() && chunk.rows > 0 &&
                     chunk.rows < SeriesTable::kRowsInChunk));
            require(isSpan(chunk.times.start, chunk.times.end) && isValidTime(chunk.times.end));
            table.chunks.push_back(
                {chunk.rows, chunk.times,
                 cache.refer(originOfRows(file, chunk.block, chunk.rows * table.rowBytes()))});
        }
        trace.series.push_back(std::move(table));
    }
}

}  // namespace ranklane::stored
