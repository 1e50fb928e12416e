#include "tests/fuzz/stored_parts.h"

#include "core/stored/block_codec.h"
#include "core/stored/frames.h"
#include "core/stored/trace_checks.h"

namespace ranklane::fuzzing {

using namespace stored;

StoredParts partsOf(const Trace& trace) {
    StoredParts parts{encodeSummary(trace)};
    const std::string detail = encodeBlock(*trace.detail->get(), [&](Block& block) {
        parts.blocks.push_back(unpackFrame(encodeBlock(*block.get())));
        return BlockAddress{parts.blocks.size() - 1};
    });
    parts.blocks.push_back(unpackFrame(detail));
    return parts;
}

std::shared_ptr<const Trace> traceFrom(StoredParts parts) {
    auto trace = std::make_shared<Trace>(decodeSummary(parts.summary));
    const BlockAddress last{parts.blocks.size() - 1};
    const auto file = std::make_shared<const BlockFile>(
        BlockFile{[blocks = std::move(parts.blocks)](BlockAddress at) {
                      return packFrame(blocks[at.offset % blocks.size()]);
                  },
                  [](std::string_view cause) { return std::string(cause); }});
    const auto cache = std::make_shared<BlockCache>();
    trace->detail = cache->refer(originOfDetail(file, last, layoutOf(*trace), *cache));
    return trace;
}

}  // namespace ranklane::fuzzing
