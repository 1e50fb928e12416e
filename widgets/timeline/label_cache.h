#pragma once

#include <QFont>
#include <QFontMetricsF>
#include <QStaticText>

#include <map>
#include <string>
#include <unordered_map>

class QPainter;

namespace ranklane {

/// Draws plain text, shortened to fit. Shaping text costs far more than drawing it, so each
/// length of each label is shaped once.
class LabelCache {
public:
    explicit LabelCache(const QFont& font) : font_(font), metrics_(font) {}

    /// At the left of `box`, centred vertically, in the painter's pen. Returns the width used.
    double draw(QPainter& painter, const QRectF& box, std::string_view text, bool asVectors);

private:
    struct Entry {
        QString text;
        std::vector<float> ends;  ///< The width up to and with each character.
        std::map<qsizetype, QStaticText> shaped;
    };
    Entry& entryOf(std::string_view text);

    QFont font_;
    QFontMetricsF metrics_;
    std::unordered_map<std::string, Entry> entries_;
    std::string key_;
};

}  // namespace ranklane
