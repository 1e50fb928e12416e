#include "core/stored/spilling.h"

#include "core/io/spill_file.h"
#include "core/stored/block_codec.h"
#include "core/stored/frames.h"

namespace ranklane::stored {
namespace {

struct SpilledBlocks : BlockFile {
    SpilledBlocks() {
        read = [this](BlockAddress at) { return verified(file.read({at.offset, at.size}), at); };
        explain = [](std::string_view cause) {
            return "cannot read back from the cache folder: " + std::string(cause);
        };
    }
    SpillFile file;
};

class Spiller {
public:
    BlockOrigin write(const BlockContent& content, BlockCache& cache) {
        // First, so that a Detail's blocks go to the file that it goes to.
        const std::shared_ptr<SpilledBlocks> blocks = open();
        const std::string bytes = encodeBlock(
            content, [](Block& block) { return block.store(); }, Packing::Fast);
        const SpillFile::Piece piece = blocks->file.append(bytes);
        BlockOrigin origin =
            originOf(content, blocks, {piece.offset, piece.size, checksumOf(bytes)}, cache);
        if (content.type() != BlockContent::Type::Scratch) return origin;
        // Scratch is read once and is several times the size of what is kept: its room is given
        // back.
        const std::shared_ptr<void> lease(nullptr,
                                          [blocks, piece](void*) { blocks->file.release(piece); });
        origin.read = [lease, read = std::move(origin.read)] { return read(); };
        return origin;
    }

private:
    std::shared_ptr<SpilledBlocks> open() {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<SpilledBlocks> blocks = blocks_.lock();
        if (!blocks) blocks_ = blocks = std::make_shared<SpilledBlocks>();
        return blocks;
    }

    std::mutex mutex_;
    std::weak_ptr<SpilledBlocks> blocks_;
};

}  // namespace

BlockCache::Spill spillToCacheFolder() {
    return [spiller = std::make_shared<Spiller>()](const BlockContent& content, BlockCache& cache) {
        return spiller->write(content, cache);
    };
}

}  // namespace ranklane::stored
