#pragma once

#include "core/analysis/replay/explanation.h"

namespace ranklane {

enum class TicketFormat : std::uint8_t { Markdown, Html };

/// By a file name's ending.
std::optional<TicketFormat> ticketFormatOf(std::string_view path);

/// The HTML has a picture of the culprits' lanes and their neighbours. It may run on any thread.
std::string renderTicket(const StudyPointer& study, const ExplanationPointer& explanation,
                         TicketFormat format);

}  // namespace ranklane
