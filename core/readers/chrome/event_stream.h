#pragma once

#include <functional>

#include "core/readers/chrome/chunk.h"
#include "core/readers/chrome/envelope.h"
#include "core/readers/reader.h"

namespace ranklane::chrome {

/// One event, and so one string, may be this long.
inline constexpr std::size_t kLongestEvent = std::size_t{64} << 20;

/// Reads a whole trace and hands its events to `onChunk` in file order, one call at a time.
/// `trace` gets the notes, and whether the file is cut off.
///
/// The text is cut where an event seems to start, and the pieces are parsed on all spare cores.
/// A cut counts only if the piece before it ended there; else that piece's rest is joined to the
/// next and parsed again. So the result never depends on where the cuts fall.
Envelope streamEvents(ReadContext& context, Trace& trace,
                      const std::function<void(Chunk&)>& onChunk);

}  // namespace ranklane::chrome
