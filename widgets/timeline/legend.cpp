#include "widgets/timeline/legend.h"

#include <QPainter>

#include "core/analysis/steps.h"

namespace ranklane {
namespace {

struct Key {
    const char* name;
    QColor colour;
    bool hatched = false;
};

std::vector<Key> keysOf(const Scene& scene, const Theme& theme) {
    const Study& study = *scene.study;
    KindMask kinds = 0;
    bool logged = false;
    bool stuck = !std::ranges::all_of(study.matching().collectives, &Collective::finished);
    for (const auto& trace : study.job().traces()) {
        stuck = stuck || (trace->isDump && trace->unfinishedCount > 0 && !trace->cutOff);
        for (const LaneGroup& group : trace->groups) {
            kinds |= group.kinds;
            logged = logged || (group.workKinds & group.kinds & maskOf(Kind::Step)) != 0;
        }
    }
    const bool waits = showsWaiting(study);
    const auto has = [&](auto... each) { return (kinds & maskOf(each...)) != 0; };
    std::vector<Key> keys;
    if (has(Kind::Compute)) keys.push_back({"compute", theme.compute});
    if (logged) keys.push_back({"step", theme.compute});
    if (has(Kind::Communication))
        keys.push_back({waits ? "transfer" : "collective", theme.transfer});
    const auto isWait = [&](const Ending& each) { return study.job().event(each.event).isWait(); };
    if (waits || std::ranges::any_of(study.endings, isWait))
        keys.push_back({"waiting", theme.waiting});
    if (stuck) keys.push_back({"unfinished", theme.waiting, true});
    if (has(Kind::Copy)) keys.push_back({"copy", theme.copy});
    if (has(Kind::Operator, Kind::Annotation, Kind::Python, Kind::Runtime))
        keys.push_back({"host", theme.hostWork});
    if (scene.explanation && std::ranges::any_of(scene.explanation->idle, [](const IdleTime& each) {
            return !each.hostWaits.empty();
        }))
        keys.push_back({"waits for host", theme.starved});
    if (scene.explanation && scene.showsPath && scene.explanation->exists())
        keys.push_back({"critical path", theme.text});
    const auto endings = [&](bool areCauses) {
        return std::ranges::count(study.endings, areCauses, &Ending::isCause) > 0;
    };
    if (endings(true))
        keys.push_back(
            {study.diagnosis.verdict == Verdict::Crash ? "first error" : "cause", theme.alarm});
    if (endings(false))
        keys.push_back({endings(true) ? "what followed" : "last event", theme.faint});
    return keys;
}

int widthOf(const Key& key) {
    return QFontMetrics(pixelFont(12)).horizontalAdvance(key.name) + 27;
}

int widthOf(const std::vector<Key>& keys) {
    int width = 0;
    for (const Key& key : keys) width += widthOf(key);
    return width;
}

}  // namespace

int paintLegend(QPainter& painter, const QRect& box, const Theme& theme, const Scene& scene) {
    const std::vector<Key> keys = keysOf(scene, theme);
    const int room = box.width() - (widthOf(keys) > box.width() ? 14 : 0);
    painter.setFont(pixelFont(12));
    painter.setPen(theme.faint);
    int used = 0;
    for (const Key& key : keys) {
        const QRect rest = box.adjusted(used, 0, 0, 0);
        if (used += widthOf(key); used > room) {
            painter.drawText(rest, Qt::AlignVCenter, "…");
            break;
        }
        const QRect swatch(rest.left(), box.center().y() - 5, 11, 11);
        painter.fillRect(swatch, key.colour);
        if (key.hatched) painter.fillRect(swatch, QBrush(theme.alarm, Qt::BDiagPattern));
        painter.drawText(rest.adjusted(15, 0, 0, 0), Qt::AlignVCenter, key.name);
    }
    return widthOf(keys);
}

Legend::Legend(Workspace& workspace) : workspace_(workspace) {
    setAccessibleName("Legend");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    connect(&workspace, &Workspace::studyChanged, this, &Legend::followStudy);
    connect(&workspace, &Workspace::explanationChanged, this, &Legend::followStudy);
    connect(&workspace, &Workspace::colouringChanged, this, &Legend::followStudy);
    connect(&workspace, &Workspace::themeChanged, this, &Legend::followStudy);
}

void Legend::followStudy() {
    QStringList lines;
    for (const Key& key : keysOf(workspace_.scene(), Theme::current()))
        lines << "<font color='" + key.colour.name() + (key.hatched ? "'>▨" : "'>■") + "</font> " +
                     key.name;
    setToolTip(lines.join("<br>"));
    update();
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    if (workspace_.scene().colourByName) return;
    const int spare = width() - widthOf(keysOf(workspace_.scene(), Theme::current()));
    QPainter painter(this);
    paintLegend(painter, rect().adjusted(std::max(0, spare / 2), 0, 0, 0), Theme::current(),
                workspace_.scene());
}

}  // namespace ranklane
