#pragma once

#include "widgets/workspace.h"

class QWidget;

namespace ranklane {

/// The verdict in one line, with buttons that go to its cause and copy the report.
QWidget* makeVerdictLine(Workspace& workspace);

}  // namespace ranklane
