#pragma once

#include "core/analysis/study.h"

/// The diagnosis as a page for a ticket. Whatever a file holds stays text in it.
namespace ranklane {

std::string ticketAsMarkdown(const Study& study);
/// Stands alone. `pngInBase64` is a picture of the timeline, or empty.
std::string ticketAsHtml(const Study& study, std::string_view pngInBase64);

}  // namespace ranklane
