#pragma once

#include <string>
#include <vector>

#include "core/io/output_file.h"
#include "core/io/random_access.h"
#include "core/model/block.h"

/// The container of an index: a header, typed sections, and a table of those at the end.
namespace ranklane::stored {

inline constexpr std::size_t kHeaderBytes = 40;

struct Section {
    std::string type;  ///< Four letters.
    BlockAddress address;
};

/// Throws ReadError unless the header and the table are whole. It reads no section.
std::vector<Section> readSectionTable(const RandomAccess& bytes);
/// Whether a section matches its checksum. It holds only a piece at a time.
bool isWhole(const RandomAccess& bytes, const Section& section);

/// Throws WriteError.
class SectionWriter {
public:
    SectionWriter(OutputFile& out, std::string_view header);

    void begin(std::string type);
    /// To the section that was last begun.
    BlockAddress append(std::string_view bytes);
    void finish();

private:
    OutputFile& out_;
    std::uint32_t headerChecksum_;
    std::uint64_t size_;
    std::vector<Section> sections_;
};

}  // namespace ranklane::stored
