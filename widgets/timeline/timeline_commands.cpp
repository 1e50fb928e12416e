#include "widgets/timeline/timeline_commands.h"

#include <QAction>
#include <QInputDialog>

#include "widgets/text.h"
#include "widgets/timeline/timeline_input.h"
#include "widgets/timeline/timeline_widget.h"

namespace ranklane {
namespace {

using Reveal = Workspace::Reveal;

void askForName(TimelineWidget& timeline, const QString& suggestion,
                std::function<void(std::string)> onNamed) {
    auto* dialog = new QInputDialog(&timeline);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Mark");
    dialog->setLabelText("Name of the mark:");
    dialog->setTextValue(suggestion);
    QObject::connect(
        dialog, &QInputDialog::textValueSelected, &timeline,
        [onNamed = std::move(onNamed)](const QString& name) { onNamed(name.toStdString()); });
    dialog->open();
}

void focusSelection(Workspace& workspace) {
    if (const auto& area = workspace.scene().area)
        workspace.zoomTo(area->range);
    else if (const auto& slice = workspace.selection().slice)
        workspace.select(slice->ref, Reveal::Zoom);
}

void stepInRow(Workspace& workspace, int by) {
    const auto& selected = workspace.selection().slice;
    if (!selected) return;
    SliceRef next = selected->ref;
    next.place.index += static_cast<std::uint32_t>(by);
    if (next.place.index < selected->detail->row(next.place).slices().size())
        workspace.select(next, Reveal::Scroll);
}

void stepInDepth(Workspace& workspace, int by) {
    const auto& selected = workspace.selection().slice;
    if (!selected) return;
    const SlicePlace place = selected->ref.place;
    const std::uint32_t row = place.row + static_cast<std::uint32_t>(by);
    if (row >= selected->detail->lanes[place.lane].size()) return;
    const TimeRange own = selected->slice().range();
    const auto others = selected->detail->lanes[place.lane][row].tree.overlapping(
        own.length() > 2 ? TimeRange{own.start + 1, own.end - 1} : own);
    if (!others.empty())
        workspace.select(
            {selected->ref.trace, selected->detail->placeOf(place.lane, row, others.front())},
            Reveal::Scroll);
}

void followFlow(Workspace& workspace, bool forward) {
    const auto& selected = workspace.selection().slice;
    if (!selected) return;
    const std::vector<SlicePlace>& others = forward ? selected->flows.to : selected->flows.from;
    if (!others.empty()) workspace.select({selected->ref.trace, others.front()}, Reveal::Scroll);
}

}  // namespace

void addMark(TimelineWidget& timeline, Nanos time) {
    Workspace& workspace = timeline.workspace();
    askForName(timeline, "Mark " + QString::number(workspace.scene().marks.size() + 1),
               [&workspace, time](std::string name) {
                   std::vector<Mark> marks = workspace.scene().marks;
                   marks.push_back({time - workspace.study().extent.start, std::move(name)});
                   workspace.setMarks(std::move(marks));
               });
}

void renameMark(TimelineWidget& timeline, std::size_t index) {
    Workspace& workspace = timeline.workspace();
    if (index >= workspace.scene().marks.size()) return;
    askForName(timeline, qs(workspace.scene().marks[index].name),
               [&workspace, index](std::string name) {
                   std::vector<Mark> marks = workspace.scene().marks;
                   if (index < marks.size()) marks[index].name = std::move(name);
                   workspace.setMarks(std::move(marks));
               });
}

void removeMark(Workspace& workspace, std::size_t index) {
    std::vector<Mark> marks = workspace.scene().marks;
    if (index < marks.size()) marks.erase(marks.begin() + static_cast<std::ptrdiff_t>(index));
    workspace.setMarks(std::move(marks));
}

void togglePin(Workspace& workspace, const std::string& key) {
    LaneChoices lanes = workspace.scene().lanes;
    if (lanes.pinned.erase(key) == 0) lanes.pinned.insert(key);
    workspace.setLanes(std::move(lanes));
}

void expandAll(Workspace& workspace, bool expanded) {
    LaneChoices lanes = workspace.scene().lanes;
    lanes.expanded.clear();
    for (const JobRank& rank : workspace.study().job().ranks()) lanes.expanded[rank.key] = expanded;
    workspace.setLanes(std::move(lanes));
}

void selectNearMiddle(TimelineWidget& timeline, const Band& band) {
    const Frame frame = timeline.frame();
    for (const RowSource& source : sourcesOf(frame.job(), band, 0)) {
        const Detail* detail = frame.detailOf(source.trace);
        const Nanos middle = frame.scene.range.start + frame.scene.range.length() / 2 -
                             frame.study().shift(source.trace, source.lane);
        const auto index = detail == nullptr ? std::nullopt
                                             : detail->lanes[source.lane][source.row].tree.nearest(
                                                   middle, kMaxTime);
        if (index)
            return timeline.workspace().select(
                {source.trace, {source.lane, source.row, static_cast<std::uint32_t>(*index)}},
                Reveal::Scroll);
    }
}

void stepCollective(Workspace& workspace, bool forward) {
    const Study& study = workspace.study();
    const Selection& selection = workspace.selection();
    if (selection.call) {
        const CallRef own = *selection.call;
        const auto step = static_cast<std::uint32_t>(forward ? 1 : -1);
        for (CallRef next{own.trace, own.call + step};
             next.call < study.job().trace(own.trace).calls.size(); next.call += step) {
            if (study.job().slotOf(next) == study.job().slotOf(own))
                return workspace.selectCall(next, Reveal::Zoom);
        }
    } else if (!study.listed.empty()) {
        const auto next = std::ranges::lower_bound(
            study.listed, workspace.scene().range.start, {},
            [&](CollectiveId id) { return study.figures[id].firstArrival; });
        workspace.selectCollective(next == study.listed.end() ? study.listed.back() : *next,
                                   Reveal::Zoom);
    }
}

TimelineActions makeTimelineActions(TimelineWidget& timeline) {
    TimelineActions actions;
    Workspace* workspace = &timeline.workspace();
    TimelineWidget* widget = &timeline;
    const auto add = [&](QList<QAction*>& list, const char* text, const QList<QKeySequence>& keys,
                         auto run) {
        auto* action = new QAction(text, widget);
        action->setShortcuts(keys);
        QObject::connect(action, &QAction::triggered, widget, [workspace, run] {
            if (!workspace->study().job().empty()) run();
        });
        widget->addAction(action);
        list.append(action);
        return action;
    };
    const auto zoom = [=](double factor) {
        return [=] {
            workspace->setRange(
                zoomed(workspace->scene().range, widget->input().pointerShare(), factor));
        };
    };
    const auto pan = [=](double share) {
        return [=] { workspace->setRange(panned(workspace->scene().range, share)); };
    };

    add(actions.navigate, "Zoom &in", {Qt::Key_W, Qt::Key_Plus}, zoom(0.8));
    add(actions.navigate, "Zoom &out", {Qt::Key_S, Qt::Key_Minus}, zoom(1.25));
    add(actions.navigate, "Pan &left", {Qt::Key_A}, pan(-0.1));
    add(actions.navigate, "Pan &right", {Qt::Key_D}, pan(0.1));
    actions.fit =
        add(actions.navigate, "&Fit the whole job", {Qt::Key_0}, [=] { workspace->fit(); });
    add(actions.navigate, "Zoom to the &selection", {Qt::Key_F},
        [=] { focusSelection(*workspace); });
    add(actions.navigate, "&Back", {Qt::ALT | Qt::Key_Left}, [=] { workspace->goBack(); });
    add(actions.navigate, "For&ward", {Qt::ALT | Qt::Key_Right}, [=] { workspace->goForward(); });
    add(actions.navigate, "Previous slice", {Qt::Key_Comma}, [=] { stepInRow(*workspace, -1); });
    add(actions.navigate, "Next slice", {Qt::Key_Period}, [=] { stepInRow(*workspace, 1); });
    add(actions.navigate, "Slice above", {Qt::ALT | Qt::Key_Up},
        [=] { stepInDepth(*workspace, -1); });
    add(actions.navigate, "Slice below", {Qt::ALT | Qt::Key_Down},
        [=] { stepInDepth(*workspace, 1); });
    add(actions.navigate, "Follow an arrow back", {Qt::Key_BracketLeft},
        [=] { followFlow(*workspace, false); });
    add(actions.navigate, "Follow an arrow forward", {Qt::Key_BracketRight},
        [=] { followFlow(*workspace, true); });
    add(actions.navigate, "Previous collective", {Qt::SHIFT | Qt::Key_C},
        [=] { stepCollective(*workspace, false); });
    add(actions.navigate, "Next &collective", {Qt::Key_C},
        [=] { stepCollective(*workspace, true); });
    add(actions.navigate, "Clear the selection", {Qt::Key_Escape}, [=] {
        if (widget->hasFocus()) workspace->clearSelection();
        widget->setFocus();
    });

    add(actions.view, "&Expand all ranks", {Qt::Key_E}, [=] { expandAll(*workspace, true); });
    add(actions.view, "&Collapse all ranks", {Qt::SHIFT | Qt::Key_E},
        [=] { expandAll(*workspace, false); });
    add(actions.view, "Filter &lanes", {Qt::CTRL | Qt::Key_L}, [=] { widget->focusFilter(); });
    add(actions.view, "&Pin or unpin this lane", {Qt::Key_P}, [=] {
        const Band* band = widget->input().currentBand();
        if (band != nullptr && band->type != Band::Type::Process)
            togglePin(*workspace, std::string(band->key));
    });
    add(actions.view, "Drop a &mark…", {Qt::Key_M}, [=] {
        const auto& slice = workspace->selection().slice;
        const Frame frame = widget->frame();
        addMark(*widget, slice ? frame.study()
                                     .aligned(slice->ref.trace, slice->ref.place.lane,
                                              slice->slice().range())
                                     .start
                               : frame.timeAt(frame.headerWidth +
                                              widget->input().pointerShare() * frame.plotWidth()));
    });
    add(actions.view, "Remove all marks", {}, [=] { workspace->setMarks({}); });
    return actions;
}

}  // namespace ranklane
