#pragma once

#include "core/readers/log/tracebacks.h"

namespace ranklane::logs {

/// Follows the lists of frames that py-spy, faulthandler and NCCL's watchdog print.
class StackDumps {
public:
    StackDumps(LogContent& content, TraceBuilder& builder) : content_(content), builder_(builder) {}

    /// False for a line of none.
    bool take(const Line& line, const Recognition& found);
    /// The frames that `speaker` prints next are those of `event`.
    void expectFor(SpeakerId speaker, Mention& event);
    /// Likewise, for a list whose lines have lost their speaker's labels.
    void expectUnlabelledFor(Mention& event);
    void finish();

private:
    struct Thread {
        Line head;
        std::string text;
        std::string id;
        bool isCurrent = false;
        bool isNamedMain = false;
        Stack frames;
    };
    struct Dump {
        SpeakerId subject = 0;
        std::optional<Nanos> time;
        Mention* event = nullptr;
        std::vector<Thread> threads;
    };

    void close(SpeakerId speaker);
    void closeCallStack();

    LogContent& content_;
    TraceBuilder& builder_;
    std::map<SpeakerId, Dump> open_;
    Mention* call_ = nullptr;
    Stack callFrames_;
};

/// Whether the innermost frames are those of a call that needs other ranks.
bool isInCollective(const Stack& stack);

}  // namespace ranklane::logs
