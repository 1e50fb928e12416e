#include "core/readers/log/stack_dumps.h"

namespace ranklane::logs {
namespace {

constexpr std::size_t kMostThreads = 1000;

/// The frames from the innermost to the user's own.
auto calledByUser(const Stack& stack) {
    return std::ranges::subrange(stack.begin(),
                                 std::ranges::find_if(stack, &StackFrame::isUserCode));
}

/// A host runs ahead of its GPU, so it waits for others wherever it waits for that.
bool waitsForOthers(const Stack& stack) {
    return isInCollective(stack) ||
           std::ranges::any_of(calledByUser(stack), [](const StackFrame& frame) {
               return isOneOf(frame.function, {"_engine_run_backward", "synchronize"}) ||
                      (frame.function == "backward" && contains(frame.file, "torch/")) ||
                      containsAny(frame.file, {"nn/parallel/distributed", "distributed/fsdp"});
           });
}

/// Launchers and data loaders' workers are dumped along with the ranks.
bool isHelper(const Stack& stack) {
    return std::ranges::any_of(stack, [](const StackFrame& frame) {
        return isOneOf(frame.function, {"_worker_loop", "launch_agent"}) ||
               containsAny(frame.file, {"compile_worker", "resource_tracker"});
    });
}

}  // namespace

bool isInCollective(const Stack& stack) {
    const auto isCall = [](const StackFrame& frame) {
        return containsAny(frame.file, {"distributed_c10d.py", "_functional_collectives.py",
                                        "deepspeed/comm/", "/mpi_ops.py"});
    };
    return std::ranges::any_of(calledByUser(stack), isCall) ||
           (!stack.empty() && isCall(stack.front()));
}

void StackDumps::expectFor(SpeakerId speaker, Mention& event) {
    close(speaker);
    open_[speaker] = {speaker, event.event.stated, &event};
}

void StackDumps::expectUnlabelledFor(Mention& event) {
    closeCallStack();
    call_ = &event;
}

bool StackDumps::take(const Line& line, const Recognition& found) {
    if (const auto start = found.first(Role::DumpStart)) {
        close(line.speaker);
        Speaker subject = content_.speakers[line.speaker];
        if (const auto pid = start->number("pid")) subject.pid = pid;
        open_[line.speaker] = {content_.idOf(subject), content_.timeOf(line, start->start())};
        return true;
    }
    if (const auto head = found.first(Role::ThreadStart)) {
        const std::string id((*head)["thread"]);
        // A dump that a signal asks for has no head, so the next shows by a thread coming again.
        const auto own = open_.find(line.speaker);
        if (own != open_.end() && (own->second.threads.size() == kMostThreads ||
                                   std::ranges::count(own->second.threads, id, &Thread::id) > 0))
            close(line.speaker);
        open_.try_emplace(line.speaker, Dump{line.speaker})
            .first->second.threads.push_back({line, std::string(line.body), id,
                                              !(*head)["current"].empty(),
                                              (*head)["name"] == "MainThread"});
        return true;
    }
    if (!found.has(Role::InnerFrame)) return false;
    const auto own = open_.find(line.speaker);
    Stack* frames = own == open_.end() || own->second.threads.empty()
                        ? nullptr
                        : &own->second.threads.back().frames;
    if (contains(line.body, " from ")) frames = call_ == nullptr ? nullptr : &callFrames_;
    if (frames != nullptr && frames->size() < kMostFrames)
        frames->push_back(frameOf(*found.first(Role::InnerFrame)));
    return frames != nullptr;
}

void StackDumps::close(SpeakerId speaker) {
    auto entry = open_.extract(speaker);
    if (!entry) return;
    Dump& dump = entry.mapped();
    std::erase_if(dump.threads, [](const Thread& thread) { return thread.frames.empty(); });
    if (dump.threads.empty()) return;
    const Thread& main = *std::ranges::max_element(dump.threads, {}, [&](const Thread& thread) {
        const std::string& outermost = thread.frames.back().function;
        return std::tuple(dump.event != nullptr && thread.isCurrent, thread.isNamedMain,
                          isOneOf(outermost, {"<module>", "_run_module_as_main"}),
                          outermost != "_bootstrap");
    });
    if (dump.event != nullptr) {
        dump.event->event.stack = builder_.stack(main.frames);
        return;
    }
    if (isHelper(main.frames)) {
        builder_.notes().add("helper-stacks",
                             "Stacks of launchers and data loaders' workers are left out.");
        return;
    }
    // A backward pass runs on a thread of its own, and may be in the user's code there.
    const auto isElsewhere = [&](const Thread& thread) {
        return &thread != &main && thread.frames.back().function != "_bootstrap" &&
               thread.frames.back().function != "<module>" && !waitsForOthers(thread.frames);
    };
    const bool waits =
        waitsForOthers(main.frames) &&
        (isInCollective(main.frames) || std::ranges::none_of(dump.threads, isElsewhere));
    for (Thread& thread : dump.threads) {
        thread.head.body = thread.text;
        LogEvent& event = content_.mention(EventKind::Thread, thread.head, dump.subject).event;
        event.stated = dump.time;
        event.stack = builder_.stack(thread.frames);
        event.isMainThread = &thread == &main;
        event.waitsForOthers = waits;
        // Tells one dump of a process from the next.
        event.seq = dump.threads.front().head.place;
    }
}

void StackDumps::closeCallStack() {
    if (call_ != nullptr) call_->event.stack = builder_.stack(std::exchange(callFrames_, {}));
}

void StackDumps::finish() {
    closeCallStack();
    while (!open_.empty()) close(open_.begin()->first);
}

}  // namespace ranklane::logs
