#pragma once

#include "core/model/import_notes.h"
#include "core/readers/flight_recorder/document.h"

namespace ranklane::recorder {

bool isJsonDump(std::string_view head);

/// Repairs what is damaged. From text that breaks off, it keeps the whole entries.
void readJsonDump(const std::string& text, Document& document, ImportNotes& notes);

}  // namespace ranklane::recorder
