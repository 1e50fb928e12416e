#pragma once

#include "core/base/import_notes.h"
#include "core/readers/pickle/document.h"

namespace ranklane::recorder {

using pickle::Document;
using pickle::Value;

bool isJsonDump(std::string_view head);

/// Repairs what is damaged. From text that breaks off, it keeps the whole entries.
void readJsonDump(const std::string& text, Document& document, ImportNotes& notes);

}  // namespace ranklane::recorder
