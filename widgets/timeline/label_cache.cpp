#include "widgets/timeline/label_cache.h"

#include <QPainter>

#include "widgets/text.h"

namespace ranklane {
namespace {

constexpr std::size_t kLongestLabel = 200;
constexpr std::size_t kMostEntries = 8192;

}  // namespace

LabelCache::Entry& LabelCache::entryOf(std::string_view text) {
    key_ = text.substr(0, kLongestLabel);
    if (const auto found = entries_.find(key_); found != entries_.end()) return found->second;
    if (entries_.size() == kMostEntries) entries_.clear();
    Entry& entry = entries_[key_];
    entry.text = qs(key_);
    if (text.size() > kLongestLabel) entry.text.back() = u'…';
    float width = 0;
    for (QChar& character : entry.text) {
        if (character < u' ') character = u' ';
        entry.ends.push_back(width += static_cast<float>(metrics_.horizontalAdvance(character)));
    }
    return entry;
}

double LabelCache::draw(QPainter& painter, const QRectF& box, std::string_view text,
                        bool asVectors) {
    if (text.empty()) return 0;
    Entry& entry = entryOf(text);
    qsizetype kept = entry.text.size();
    if (entry.ends.back() > box.width()) {
        kept =
            std::ranges::upper_bound(entry.ends, box.width() - metrics_.horizontalAdvance(u'…')) -
            entry.ends.begin();
        // Coarser steps for long labels mean fewer lengths to shape while zooming.
        if (kept > 24) kept -= kept % 4;
        if (kept < 2) return 0;
    }
    const auto shortened = [&] {
        return kept == entry.text.size() ? entry.text : entry.text.left(kept) + u'…';
    };
    if (painter.font() != font_) painter.setFont(font_);
    const QPointF corner(std::round(box.left()),
                         std::round(box.center().y() - metrics_.height() / 2));
    if (asVectors) {
        painter.drawText(corner + QPointF(0, metrics_.ascent()), shortened());
    } else {
        const auto [shaped, isNew] = entry.shaped.try_emplace(kept);
        if (isNew) {
            shaped->second.setTextFormat(Qt::PlainText);
            shaped->second.setText(shortened());
        }
        painter.drawStaticText(corner, shaped->second);
    }
    return std::min<double>(entry.ends.back(), box.width());
}

}  // namespace ranklane
