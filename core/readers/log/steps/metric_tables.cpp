#include "core/readers/log/steps/metric_tables.h"

#include "core/text/strings.h"

namespace ranklane::logs {
namespace {

class MetricTabler {
public:
    MetricTabler(const std::deque<StepLine>& steps, const std::deque<StepLine>& readings,
                 const StepTables& tables, TraceBuilder& builder)
        : steps_(steps), readings_(readings), tables_(tables), builder_(builder) {}

    void run() {
        forEachLine([&](const StepLine& line) { survey(line); });
        forEachLine([&](const StepLine& line) { add(line); });
        builder_.trace().series.reserve(writers_.size());
        for (auto& [key, writer] : writers_)
            builder_.trace().series.push_back(std::move(writer).finish());
    }

private:
    using Writers = std::map<std::vector<std::uint32_t>, SeriesWriter>;

    /// What is known of a name from all its lines.
    struct Use {
        std::uint32_t lines = 0;
        bool isOfStep = false;
        bool varies = false;
        double first = 0;
        std::array<std::optional<std::uint32_t>, 3> columns;  ///< As in `columnOf`.

        /// A setting is printed once, or by every rank alike.
        bool isSeries() const { return isOfStep || (lines > 1 && varies); }
    };

    template <class Visit>
    void forEachLine(Visit visit) const {
        auto reading = readings_.begin();
        for (const StepLine& line : steps_) {
            for (; reading != readings_.end() && reading->place < line.place; ++reading)
                visit(*reading);
            visit(line);
        }
        std::for_each(reading, readings_.end(), visit);
    }

    static bool isDrawnStep(const StepLine& line) { return line.covers > 0 && line.drawn != kNone; }

    bool countsTraining(const StepLine& line) const {
        const StepForm& form = tables_.forms[line.form];
        return line.step() && !form.isAside && !form.countsEpochs;
    }

    void survey(const StepLine& line) {
        hasDrawnSteps_ = hasDrawnSteps_ || isDrawnStep(line);
        hasFinerCount_ = hasFinerCount_ || countsTraining(line);
        for (std::size_t i = line.firstMetric; i < line.firstMetric + line.metricCount; ++i) {
            if (tables_.metricIds[i] >= uses_.size()) uses_.resize(tables_.metricIds[i] + 1);
            Use& use = uses_[tables_.metricIds[i]];
            if (use.lines++ == 0) use.first = tables_.metricValues[i];
            use.varies = use.varies || tables_.metricValues[i] != use.first;
            use.isOfStep = use.isOfStep || isDrawnStep(line) ||
                           (use.lines > 1 && line.step() && line.tellsOfTraining != 0);
        }
    }

    RowPlace placeOf(const StepLine& line) {
        if (isDrawnStep(line)) {
            const Step& step = builder_.trace().steps[line.drawn];
            stride_ = line.covers;
            return last_ = {step.range.end, step.number, line.number};
        }
        RowPlace place{last_.time, last_.step, line.number};
        const bool isOwnCount =
            hasDrawnSteps_
                ? countsTraining(line) && (last_.step == kNoStep ||
                                           std::abs(line.rawStep - last_.step) <= 2 * stride_ + 1)
                : countsTraining(line) || (line.step() && !hasFinerCount_);
        if (isOwnCount) place.step = std::clamp<std::int64_t>(line.rawStep, 0, kMostSteps);
        if (!hasDrawnSteps_) last_ = place;
        if (hasDrawnSteps_ && last_.step == kNoStep) place.time = firstStart();
        return place;
    }

    Nanos firstStart() {
        if (!firstStart_)
            firstStart_ = builder_.trace()
                              .steps[std::ranges::find_if(steps_, isDrawnStep)->drawn]
                              .range.start;
        return *firstStart_;
    }

    /// An evaluation's loss and an epoch's mean are other series than the loss of a step.
    std::uint32_t columnOf(std::uint32_t id, const StepForm& form, bool isDrawn) {
        const bool isOfEpoch = form.countsEpochs && hasFinerCount_;
        const std::size_t kind = form.isAside && !isDrawn ? 1 : (isOfEpoch ? 2 : 0);
        std::optional<std::uint32_t>& column = uses_[id].columns.at(kind);
        if (column) return *column;
        std::string name(tables_.metricNames[id]);
        if (kind == 1 && !containsAny(name, {"val", "test", "train"})) name.insert(0, "eval ");
        if (kind == 2 && !containsAny(name, {"val", "test", "epoch"})) name.insert(0, "epoch ");
        return column.emplace(builder_.seriesColumn({name}));
    }

    void add(const StepLine& line) {
        // It repeats another line word for word.
        if (line.covers > 0 && line.drawn == kNone) return;
        const RowPlace place = placeOf(line);
        const StepForm& form = tables_.forms[line.form];
        const bool isDrawn = isDrawnStep(line);
        key_.resize(2);
        key_[0] = line.source;
        key_[1] = isDrawn ? builder_.trace().steps[line.drawn].lane : kNone;
        values_.clear();
        for (std::size_t i = line.firstMetric; i < line.firstMetric + line.metricCount; ++i) {
            if (!uses_[tables_.metricIds[i]].isSeries()) continue;
            key_.push_back(columnOf(tables_.metricIds[i], form, isDrawn));
            values_.push_back(tables_.metricValues[i]);
        }
        if (values_.empty()) return;
        Writers::value_type*& latest = latestOf_[line.source];
        if (latest == nullptr || latest->first != key_) latest = &writerOf(line, form);
        latest->second.add(place, values_);
    }

    Writers::value_type& writerOf(const StepLine& line, const StepForm& form) {
        if (const auto known = writers_.find(key_); known != writers_.end()) return *known;
        SeriesTable table{
            .hasTimes = hasDrawnSteps_,
            .countsEpochs = form.countsEpochs && !hasFinerCount_,
            .writer = line.source,
            .section = static_cast<std::uint32_t>(builder_.trace().sections.size() - 1),
            .columns = {key_.begin() + 2, key_.end()}};
        return *writers_.try_emplace(key_, std::move(table), builder_.cache()).first;
    }

    const std::deque<StepLine>& steps_;
    const std::deque<StepLine>& readings_;
    const StepTables& tables_;
    TraceBuilder& builder_;
    std::vector<Use> uses_;  ///< By name.
    bool hasDrawnSteps_ = false;
    bool hasFinerCount_ = false;
    RowPlace last_;
    std::int64_t stride_ = 1;
    std::optional<Nanos> firstStart_;
    std::vector<std::uint32_t> key_;  ///< A source, a lane, and then the columns.
    std::vector<double> values_;
    Writers writers_;
    std::unordered_map<std::uint32_t, Writers::value_type*> latestOf_;  ///< By source.
};

}  // namespace

void addMetricTables(const std::deque<StepLine>& steps, const std::deque<StepLine>& readings,
                     const StepTables& tables, TraceBuilder& builder) {
    MetricTabler(steps, readings, tables, builder).run();
}

}  // namespace ranklane::logs
