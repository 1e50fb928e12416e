#pragma once

#include <QString>

#include <string_view>

namespace ranklane {

inline QString qs(std::string_view text) {
    return QString::fromUtf8(text.data(), std::ssize(text));
}

/// Qt takes `<module>` in a tooltip for HTML, so every tooltip goes through this.
inline QString plainTooltip(const QString& text) {
    constexpr qsizetype kLongestLine = 100;
    QString html;
    for (const QString& line : text.left(1500).split(u'\n')) {
        for (qsizetype at = 0; at < line.size(); at += kLongestLine) {
            html += (html.isEmpty() ? "" : "<br>") + line.mid(at, kLongestLine).toHtmlEscaped();
        }
    }
    return html.isEmpty() ? html : "<p style='white-space:pre'>" + html + "</p>";
}

}  // namespace ranklane
