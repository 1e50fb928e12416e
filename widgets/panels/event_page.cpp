#include <fmt/format.h>

#include <QClipboard>
#include <QGuiApplication>

#include "core/report/wording.h"
#include "core/text/units.h"
#include "widgets/panels/pages.h"
#include "widgets/text.h"

namespace ranklane {
namespace {

/// The user's own frames and the innermost are named, and the libraries' between them are counted.
void addOuterFirst(Page& page, const Stack& stack) {
    page.heading("Stack, outermost first");
    std::int64_t skipped = 0;
    for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
        if (!frame->isUserCode() && frame + 1 != stack.rend()) {
            ++skipped;
            continue;
        }
        if (skipped > 0)
            page.line(countOf(std::exchange(skipped, 0), "library frame"), Page::Tone::Faint);
        page.line(fmt::format("{} · {}", describeSource(*frame), frame->function),
                  frame->isUserCode() ? Page::Tone::Strong : Page::Tone::Plain);
    }
}

}  // namespace

Page eventPage(Workspace& workspace, EventRef ref) {
    const Job& job = workspace.study().job();
    const LogEvent& event = job.event(ref);
    const WorkerId id = job.workerOf(job.partOf(ref));
    const Worker& worker = job.workers()[id];
    const Stack stack = job.stackOf(ref);
    const char* what = event.kind == EventKind::Timeout ? "Timeout" : "Event";
    if (mayBeCause(event.kind)) what = event.kind == EventKind::Exit ? "Exit" : "Error";
    Page page;
    page.title(fmt::format("{} · {}", event.kind == EventKind::Thread ? "Stack" : what,
                           nameWorker(job, id)));
    page.paragraph(event.text);
    if (event.wasSurvived) page.paragraph("The job went on after it.", Page::Tone::Faint);
    page.row("Host", worker.host.empty() ? "unknown" : worker.host);
    if (worker.gpu) page.row("GPU", std::to_string(*worker.gpu));
    if (worker.pid) page.row("Pid", std::to_string(*worker.pid));
    page.row("Written at",
             event.stated ? describeLogTime(job.trace(ref.trace), *event.stated) : "not stated");
    page.row("In", describeLine(job, ref));
    std::string whole = fmt::format("{}: {}\n", describeLine(job, ref), event.text);
    for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame)
        whole += fmt::format("  {}:{} in {}\n", frame->file, frame->line, frame->function);
    page.links({{"Open the log there", [&workspace, ref] { workspace.openLogAt(ref); }},
                {"Copy all", [whole] { QGuiApplication::clipboard()->setText(qs(whole)); }}});
    if (!stack.empty()) addOuterFirst(page, stack);
    return page;
}

}  // namespace ranklane
