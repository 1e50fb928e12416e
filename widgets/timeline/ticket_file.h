#pragma once

#include "core/analysis/study.h"

namespace ranklane {

enum class TicketFormat : std::uint8_t { Markdown, Html };

/// By a file name's ending.
std::optional<TicketFormat> ticketFormatOf(std::string_view path);

/// The HTML has a picture of the culprits' lanes and their neighbours. It may run on any thread.
std::string renderTicket(const StudyPointer& study, TicketFormat format);

}  // namespace ranklane
