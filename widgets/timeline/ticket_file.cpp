#include "widgets/timeline/ticket_file.h"

#include "core/analysis/periods.h"
#include "core/report/ticket.h"
#include "core/text/strings.h"
#include "widgets/timeline/image_export.h"

namespace ranklane {
namespace {

constexpr int kTallestLanes = 480;

ImageRequest pictureOfVerdict(const StudyPointer& study) {
    const std::size_t period = usualPeriod(*study);
    ImageRequest request{
        .scene = {.study = study, .range = study->periods[period].view, .periodIndex = period},
        .size = {1200, Frame::kLanesTop + kTallestLanes}};
    const LaneLayout layout(*study, {});
    request.allLanes = layout.height() <= kTallestLanes;
    const std::vector<int>& culprits = study->diagnosis.culprits;
    const auto slot = culprits.empty() ? std::nullopt : study->job().slotOfRank(culprits.front());
    const auto band = std::ranges::find_if(layout.bands(), [&](const Band& each) {
        return each.type == Band::Type::Rank && each.slot == slot;
    });
    if (!request.allLanes && band != layout.bands().end())
        request.scene.scroll =
            std::clamp(band->top - kTallestLanes / 3, 0, layout.height() - kTallestLanes / 2);
    return request;
}

}  // namespace

std::optional<TicketFormat> ticketFormatOf(std::string_view path) {
    const std::string name = lowercase(path);
    if (name.ends_with(".md")) return TicketFormat::Markdown;
    return name.ends_with(".html") || name.ends_with(".htm") ? std::optional(TicketFormat::Html)
                                                             : std::nullopt;
}

std::string renderTicket(const StudyPointer& study, const ExplanationPointer& explanation,
                         TicketFormat format) {
    if (format == TicketFormat::Markdown) return ticketAsMarkdown(*study, explanation.get());
    return ticketAsHtml(
        *study, renderFile(pictureOfVerdict(study), ImageFormat::Png).toBase64().toStdString(),
        explanation.get());
}

}  // namespace ranklane
