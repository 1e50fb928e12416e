#include "widgets/timeline/image_export.h"

#include <fmt/format.h>

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "core/report/wording.h"
#include "core/text/strings.h"
#include "widgets/text.h"
#include "widgets/timeline/legend.h"
#include "widgets/timeline/timeline_painter.h"

namespace ranklane {
namespace {

constexpr int kFooterHeight = 26;
constexpr int kLongestImageSide = 32'767;
/// Qt's scale of quality sets only how hard a PNG is compressed.
constexpr int kFastPng = 70;

/// XML has no way to write these, and Qt passes them on.
QByteArray withoutForbiddenCharacters(QByteArray svg) {
    const QByteArray replacement = "\xEF\xBF\xBD";
    svg.replace("\xEF\xBF\xBE", replacement).replace("\xEF\xBF\xBF", replacement);
    for (char control = 0; control < ' '; ++control) {
        if (!isSpace(control)) svg.replace(control, replacement);
    }
    return svg;
}

class Picture {
public:
    explicit Picture(const ImageRequest& request)
        : request_(request),
          scene_(request.scene),
          layout_(*scene_.study, scene_.lanes, scene_.replayed != nullptr),
          size_(request.size) {
        if (!request.allLanes) return;
        scene_.scroll = 0;
        size_.setHeight(Frame::kLanesTop + std::max(layout_.height(), layout_.pinnedHeight()) +
                        layout_.pinnedHeight() + 1 + kFooterHeight);
    }

    QSize size() const { return size_; }

    void paint(QPaintDevice& device, bool asVectors) const {
        // Only the last few are held, so that a picture of all ranks keeps to the memory budget.
        std::list<std::pair<std::uint32_t, DetailReader>> held;
        const auto detailOf = [&](std::uint32_t trace) {
            const auto found =
                std::ranges::find(held, trace, [](const auto& each) { return each.first; });
            if (found != held.end()) {
                held.splice(held.end(), held, found);
            } else {
                if (held.size() == 16) held.pop_front();
                held.emplace_back(
                    trace, DetailReader(scene_.study->job().trace(trace).detail->as<Detail>(),
                                        &Block::borrow));
            }
            return &held.back().second;
        };
        const Theme& theme = *request_.theme;
        QPainter painter(&device);
        TimelinePainter().paint(painter,
                                {scene_, layout_, theme, detailOf, size_ - QSize(0, kFooterHeight),
                                 std::min(request_.headerWidth, size_.width() / 2),
                                 asVectors ? 2 : request_.pixelRatio, asVectors});
        const QRect footer(0, size_.height() - kFooterHeight, size_.width(), kFooterHeight);
        painter.fillRect(footer, theme.chrome);
        const int legend = scene_.colourByName
                               ? 0
                               : paintLegend(painter, footer.adjusted(10, 0, 0, 0), theme, scene_);
        painter.setFont(pixelFont(12));
        painter.setPen(theme.faint);
        const QRect rest = footer.adjusted(legend + 10, 0, -10, 0);
        painter.drawText(rest, Qt::AlignRight | Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(
                             qs((scene_.search ? "Only search hits are in full colour · " : "") +
                                describeJob(*scene_.study)),
                             Qt::ElideRight, rest.width()));
    }

private:
    const ImageRequest& request_;
    Scene scene_;
    LaneLayout layout_;
    QSize size_;
};

}  // namespace

std::optional<ImageFormat> imageFormatOf(std::string_view path) {
    const std::string name = lowercase(path);
    if (name.ends_with(".png")) return ImageFormat::Png;
    if (name.ends_with(".svg")) return ImageFormat::Svg;
    return name.ends_with(".pdf") ? std::optional(ImageFormat::Pdf) : std::nullopt;
}

QImage renderImage(const ImageRequest& request) {
    const Picture picture(request);
    const QSizeF pixels = QSizeF(picture.size()) * request.pixelRatio;
    QImage image = std::max(pixels.width(), pixels.height()) > kLongestImageSide
                       ? QImage()
                       : QImage(pixels.toSize(), QImage::Format_RGB32);
    if (image.isNull()) {
        throw WriteError(
            fmt::format("a picture of {:.0f}×{:.0f} pixels is too large; collapse or filter some "
                        "lanes, or choose SVG or PDF",
                        pixels.width(), pixels.height()));
    }
    image.setDevicePixelRatio(request.pixelRatio);
    picture.paint(image, false);
    return image;
}

QByteArray renderFile(const ImageRequest& request, ImageFormat format) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == ImageFormat::Png) {
        if (!renderImage(request).save(&buffer, "PNG", kFastPng))
            throw WriteError("the picture could not be encoded as PNG");
        return buffer.data();
    }
    const Picture picture(request);
    if (format == ImageFormat::Svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setSize(picture.size());
        svg.setViewBox(QRect({}, picture.size()));
        svg.setResolution(96);
        svg.setTitle("Ranklane timeline");
        svg.setDescription(qs(describeJob(*request.scene.study)));
        picture.paint(svg, true);
        return withoutForbiddenCharacters(buffer.data());
    }
    {
        QPdfWriter pdf(&buffer);
        pdf.setCreator("Ranklane");
        pdf.setResolution(72);
        pdf.setPageSize(QPageSize(picture.size(), "timeline", QPageSize::ExactMatch));
        pdf.setPageMargins({});
        picture.paint(pdf, true);
    }
    return buffer.data();
}

}  // namespace ranklane
