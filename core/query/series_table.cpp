#include "core/query/series_table.h"

#include "core/report/table_builder.h"

namespace ranklane::sql {
namespace {

class SeriesScan final : public Scan {
public:
    explicit SeriesScan(StudyPointer study) : study_(std::move(study)), run_(study_->run()) {
        for (const MetricTable& each : run_.metrics.tables)
            sources_.push_back({each.trace, each.table, &each});
        for (const WatchedGpu& gpu : run_.telemetry.gpus) {
            for (const GpuTable& each : gpu.tables)
                sources_.push_back({each.trace, each.table, nullptr, &gpu, each.shift});
        }
    }

    bool next() override {
        ++count_;
        do {
            if (!advance()) return false;
        } while (isAbsent(row().value(column_)));
        return true;
    }
    std::int64_t rowId() const override { return count_; }

    void put(sqlite3_context* out, std::size_t column) override {
        const Source& own = sources_[source_];
        const SeriesColumn& named = own.trace->seriesColumns[own.table->columns[column_]];
        const WatchedGpu* gpu = own.gpu;
        switch (column) {
            case 0: return putLastingText(out, named.name);
            case 1: return putCell(out, toCell(unlessEmpty(named.unit)));
            case 2: return putCell(out, toCell(gpu != nullptr ? gpu->rank : own.metric->rank));
            case 3: return putCell(out, gpu != nullptr && gpu->hasHost ? Cell(gpu->host) : Cell());
            case 4: return putCell(out, gpu != nullptr ? toCell(gpu->index) : Cell());
            case 5:
                return putCell(
                    out, gpu != nullptr ? Cell() : toCell(run_.legs[own.metric->leg].attempt));
            case 6: return putCell(out, row().step() == kNoStep ? Cell() : Cell(row().step()));
            case 7: return putCell(out, time(own));
            case 8: return putCell(out, row().value(column_));
            case 9: return putLastingText(out, own.trace->path);
            default:
                return putCell(out, row().line() == 0
                                        ? Cell()
                                        : toCell(own.trace->placeOfLine(row().line()).line));
        }
    }

private:
    struct Source {
        const Trace* trace = nullptr;
        const SeriesTable* table = nullptr;
        const MetricTable* metric = nullptr;
        const WatchedGpu* gpu = nullptr;
        Nanos shift = 0;
    };

    SeriesRow row() const {
        const SeriesTable& table = *sources_[source_].table;
        return {static_cast<const ByteBlock&>(*block_).bytes.data() + row_ * table.rowBytes(),
                table.isOfGpu};
    }

    Cell time(const Source& own) const {
        if (own.gpu != nullptr)
            return own.table->hasTimes ? Cell(row().time() + own.shift - study_->extent.start)
                                       : Cell();
        return own.metric->placing == MetricTable::Placing::Evenly
                   ? Cell()
                   : Cell(own.metric->timeOf(run_.legs, row()) - study_->extent.start);
    }

    bool advance() {
        if (block_) {
            const SeriesTable& table = *sources_[source_].table;
            if (++column_ < table.columns.size()) return true;
            column_ = 0;
            if (++row_ < table.chunks[chunk_].rows) return true;
            row_ = 0;
            ++chunk_;
        }
        for (; source_ < sources_.size(); ++source_, chunk_ = 0) {
            const SeriesTable& table = *sources_[source_].table;
            if (chunk_ == table.chunks.size() || table.columns.empty()) continue;
            block_ = table.rowsOf(table.chunks[chunk_]);
            return true;
        }
        block_.reset();
        return false;
    }

    StudyPointer study_;
    const WholeRun& run_;
    std::vector<Source> sources_;
    std::size_t source_ = 0;
    std::size_t chunk_ = 0;
    std::size_t row_ = 0;
    std::size_t column_ = 0;
    std::int64_t count_ = 0;
    ContentPointer block_;
};

}  // namespace

VirtualTable seriesTable(const StudyPointer& study) {
    return {"series",
            {{"name", "TEXT"},
             {"unit", "TEXT"},
             {"rank", "INTEGER"},
             {"host", "TEXT"},
             {"gpu", "INTEGER"},
             {"attempt", "INTEGER"},
             {"step", "INTEGER"},
             {"time_ns", "INTEGER"},
             {"value", "REAL"},
             {"path", "TEXT"},
             {"line", "INTEGER"}},
            1e6,
            [study](const Wish&) { return std::make_unique<SeriesScan>(study); }};
}

}  // namespace ranklane::sql
