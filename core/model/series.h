#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/time.h"
#include "core/model/block.h"
#include "core/model/slice.h"

/// Numbers that a run logs as it goes, and that its GPUs report. NaN and infinity are values.
namespace ranklane {

/// What a GPU's column measures, whatever its producer calls it.
enum class Quantity : std::uint8_t {
    Clock,
    Temperature,
    Power,
    Utilization,
    LinkWidth,
    Reasons,  ///< NVML's bits for what holds the clock down.
    Trouble,  ///< Anything but 0 is a fault of the hardware.
    Other,
};

namespace clock_reason {
inline constexpr std::uint32_t kPowerCap = 0x4;
inline constexpr std::uint32_t kHardwareSlowdown = 0x8;
inline constexpr std::uint32_t kSoftwareHeat = 0x20;
inline constexpr std::uint32_t kHardwareHeat = 0x40;
inline constexpr std::uint32_t kPowerBrake = 0x80;
inline constexpr std::uint32_t kHeat = kSoftwareHeat | kHardwareHeat;
/// The power cap is not among them, since every busy GPU meets it.
inline constexpr std::uint32_t kFaults = kHardwareSlowdown | kHeat | kPowerBrake;
}  // namespace clock_reason

inline std::uint32_t bitsOfReasons(double value) {
    return value >= 0 && value <= UINT16_MAX ? static_cast<std::uint32_t>(value) : 0;
}

struct SeriesColumn {
    std::string name;
    std::string unit;
    Quantity quantity = Quantity::Other;
    auto operator<=>(const SeriesColumn&) const = default;
};

inline constexpr std::int64_t kNoStep = -1;
inline constexpr std::int64_t kMostSteps = std::int64_t{1} << 48;

/// Where a row stands in its run and in its file.
struct RowPlace {
    Nanos time = 0;
    std::int64_t step = kNoStep;
    std::uint32_t line = 0;
};

/// Marks a cell with no sample. It is a NaN that no arithmetic and no parser gives.
inline constexpr std::uint32_t kAbsentBits = 0x7FC0'AB5E;
inline double absentValue() {
    return std::bit_cast<float>(kAbsentBits);
}
inline bool isAbsent(double value) {
    return std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(absentValue());
}

/// Rows of numbers with one owner: a GPU, a process that logs, or the job.
struct SeriesTable {
    static constexpr std::uint32_t kRowsInChunk = 1024;
    struct Chunk {
        std::uint32_t rows = 0;
        TimeRange times;
        BlockPointer block;  ///< A ByteBlock. Null for a few rows, which are `packed` instead.
        std::string packed;
    };

    bool isOfGpu = false;
    bool hasTimes = true;  ///< If not, its rows' times only keep their order.
    bool countsEpochs = false;
    // Of a GPU, as far as the file says.
    std::string host;
    std::optional<int> gpu;
    std::string busId;  ///< As in Writer.
    // Of a log.
    std::uint32_t writer = kNone;
    std::uint32_t section = 0;

    std::vector<std::uint32_t> columns;  ///< Into Trace::seriesColumns.
    std::vector<Chunk> chunks;

    /// A GPU's rows are a time and floats. Others have a step and a line too, and doubles.
    std::size_t rowBytes() const {
        return isOfGpu ? 8 + 4 * columns.size() : 20 + 8 * columns.size();
    }
    std::uint64_t rowCount() const {
        return chunks.empty() ? 0 : (chunks.size() - 1) * kRowsInChunk + chunks.back().rows;
    }
    TimeRange times() const;
    /// For one use. It may wait for the disk, and throws ReadError if that fails.
    std::shared_ptr<const ByteBlock> rowsOf(const Chunk& chunk) const;
};

/// One row, while its chunk is at hand.
class SeriesRow {
public:
    SeriesRow(const char* bytes, bool isOfGpu) : bytes_(bytes), isOfGpu_(isOfGpu) {}

    // The bytes may come from a file, so they are held within what sums can bear.
    Nanos time() const { return std::clamp(at<Nanos>(0), -kMaxTime, kMaxTime); }
    std::int64_t step() const {
        return isOfGpu_ ? kNoStep : std::clamp(at<std::int64_t>(8), kNoStep, kMostSteps);
    }
    std::uint32_t line() const { return isOfGpu_ ? 0 : at<std::uint32_t>(16); }
    /// It may be absent.
    double value(std::size_t column) const {
        return isOfGpu_ ? at<float>(8 + 4 * column) : at<double>(20 + 8 * column);
    }

private:
    template <class T>
    T at(std::size_t offset) const {
        T value;
        std::memcpy(&value, bytes_ + offset, sizeof value);
        return value;
    }

    const char* bytes_;
    bool isOfGpu_;
};

/// Calls `visit(SeriesRow)` for the rows of each chunk that touches `within`. It may wait for the
/// disk, and throws ReadError if that fails.
template <class Visit>
void forEachRow(const SeriesTable& table, Visit visit, TimeRange within = TimeRange::all()) {
    const std::size_t width = table.rowBytes();
    for (const SeriesTable::Chunk& chunk : table.chunks) {
        if (!chunk.times.touches(within)) continue;
        const std::shared_ptr<const ByteBlock> content = table.rowsOf(chunk);
        const char* bytes = content->bytes.data();
        for (std::size_t row = 0; row < chunk.rows; ++row)
            visit(SeriesRow(bytes + row * width, table.isOfGpu));
    }
}

class SeriesWriter {
public:
    /// `table` has its owner and its columns.
    SeriesWriter(SeriesTable table, BlockCache& cache) : table_(std::move(table)), cache_(&cache) {}

    /// Takes a value for each column.
    void add(RowPlace place, std::span<const double> values);
    SeriesTable finish() &&;

private:
    void seal();

    SeriesTable table_;
    BlockCache* cache_;
    SeriesTable::Chunk open_;
    std::string bytes_;
};

/// Lines between two steps of a log that tell of a checkpoint or an evaluation.
struct Interlude {
    bool isSaving = false;
    std::uint32_t line = 0;            ///< Its first.
    TimeRange times;                   ///< Of those lines that have one.
    std::optional<std::int64_t> step;  ///< That it states, or else the last before it.
};

/// What a scheduler's accounting says of one run of a job.
struct ScheduledRun {
    enum class State : std::uint8_t {
        Completed,
        Failed,
        HostLost,
        OutOfMemory,
        TimeLimit,
        Preempted,
        Cancelled,
        Other
    };
    std::string jobId;
    std::string rawId;  ///< Of a task of an array, its own number.
    State state = State::Other;
    std::string stateText;
    std::string exitCode;
    TimeRange range;
    std::string hosts;  ///< As a node list.
    std::string failedHost;
    std::uint32_t line = 0;
};

}  // namespace ranklane
