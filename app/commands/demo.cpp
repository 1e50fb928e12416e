#include "core/demo/demo.h"

#include <fmt/format.h>

#include "app/commands/command.h"
#include "core/text/strings.h"

namespace ranklane::commands {

int demo(const Options& options) {
    if (options.output.empty()) return openWindow(options, true);
    ranklane::demo::writeJob(options.output);
    fmt::print("Wrote a simulated job of 8 ranks to {}\n", printable(options.output));
    return Done;
}

}  // namespace ranklane::commands
