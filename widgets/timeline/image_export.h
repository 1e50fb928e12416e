#pragma once

#include <QByteArray>
#include <QImage>

#include "widgets/timeline/frame.h"

namespace ranklane {

enum class ImageFormat : std::uint8_t { Png, Svg, Pdf };
/// By a file name's ending.
std::optional<ImageFormat> imageFormatOf(std::string_view path);

struct ImageRequest {
    Scene scene;
    const Theme* theme = &Theme::light();
    QSize size{1600, 900};
    /// Makes the picture as tall as all lanes together.
    bool allLanes = false;
    int headerWidth = Frame::kUsualHeaderWidth;
    double pixelRatio = 1;
};

/// The timeline with its ruler, lane names and legend. These may run on any thread; they wait for
/// detail that is out of memory, and throw WriteError for a picture too large to make.
QImage renderImage(const ImageRequest& request);
QByteArray renderFile(const ImageRequest& request, ImageFormat format);

}  // namespace ranklane
