#include "core/load/memory_budget.h"

#include "core/base/errors.h"
#include "core/io/spill_file.h"
#include "core/load/machine_memory.h"
#include "core/stored/trace_codec.h"

namespace ranklane {
namespace {

/// The rest of a budget is for files being read, analyses, and the window.
constexpr double kTracesShare = 0.7;

/// An estimate, which counts each call twice for its place in the matching.
std::size_t summaryBytes(const Trace& trace) {
    std::size_t bytes =
        2 * trace.calls.size() * sizeof(CollectiveCall) +
        2 * trace.shapes.size() * sizeof(CallShape) + trace.lanes.size() * sizeof(Lane) +
        trace.processes.size() * sizeof(Process) + trace.steps.size() * sizeof(Step) +
        trace.groups.size() * 3 * Activity::kBuckets + trace.devices.size() * 1500;
    for (const Stack& stack : trace.stacks) bytes += stack.size() * 2 * sizeof(StackFrame);
    return bytes;
}

}  // namespace

std::size_t MemoryBudget::defaultBytes() {
    return usableMemory() / 2;
}

void MemoryBudget::setBytes(std::size_t bytes) {
    {
        const std::scoped_lock lock(mutex_);
        bytes_ = bytes;
    }
    trim(nullptr);
}

void MemoryBudget::admit(const std::shared_ptr<const Trace>& trace) {
    const Entry entry{trace->detail, summaryBytes(*trace), trace->detail->get()->memoryBytes()};
    {
        const std::scoped_lock lock(mutex_);
        entries_.push_back(entry);
    }
    trim(trace->detail.get());
}

std::string MemoryBudget::problem() const {
    const std::scoped_lock lock(mutex_);
    return problem_;
}

std::shared_ptr<DetailSlot> MemoryBudget::chooseVictim(const DetailSlot* keep) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [](const Entry& entry) { return entry.slot.expired(); });
    std::size_t held = 0;
    for (const Entry& entry : entries_)
        held += entry.summaryBytes + (entry.resident ? entry.detailBytes : 0);
    if (static_cast<double>(held) <= kTracesShare * static_cast<double>(bytes_)) return nullptr;
    Entry* oldest = nullptr;
    std::shared_ptr<DetailSlot> victim;
    for (Entry& entry : entries_) {
        auto slot = entry.resident ? entry.slot.lock() : nullptr;
        if (!slot || slot.get() == keep || (victim && slot->lastUse() >= victim->lastUse()))
            continue;
        oldest = &entry;
        victim = std::move(slot);
    }
    if (oldest != nullptr) oldest->resident = false;
    return victim;
}

void MemoryBudget::markResident(const DetailSlot* slot) {
    const std::scoped_lock lock(mutex_);
    for (Entry& entry : entries_)
        entry.resident = entry.resident || entry.slot.lock().get() == slot;
}

void MemoryBudget::spill(const std::shared_ptr<DetailSlot>& slot) {
    std::shared_ptr<SpillFile> file;
    {
        const std::scoped_lock lock(mutex_);
        file = file_.lock();
        if (!file) file_ = file = std::make_shared<SpillFile>();
    }
    const SpillFile::Piece piece = file->append(stored::encodeDetail(*slot->get()));
    slot->setReload([budget = shared_from_this(), file, piece, own = slot.get()] {
        auto detail = std::make_shared<const Detail>(stored::decodeDetail(file->read(piece)));
        budget->markResident(own);
        budget->trim(own);
        return detail;
    });
}

void MemoryBudget::trim(const DetailSlot* keep) {
    while (const std::shared_ptr<DetailSlot> victim = chooseVictim(keep)) {
        try {
            if (!victim->canReload()) spill(victim);
            victim->evict();
        } catch (const WriteError& error) {
            markResident(victim.get());
            const std::scoped_lock lock(mutex_);
            problem_ = std::string("The memory budget is not kept: ") + error.what();
            return;
        }
    }
    const std::scoped_lock lock(mutex_);
    problem_.clear();
}

}  // namespace ranklane
