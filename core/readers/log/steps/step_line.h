#pragma once

#include <array>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "core/base/string_pool.h"
#include "core/readers/log/lines/log_clock.h"
#include "core/readers/log/lines/record.h"
#include "core/readers/log/steps/fields.h"

namespace ranklane::logs {

/// What the lines of one print statement share.
struct StepForm {
    enum class Origin : std::uint8_t { Text, Bar, Saving };

    std::string words;  ///< Those around the step and the duration.
    /// What was timed, where a key such as `bwd_time_step_021(second)` names it.
    std::string series;
    /// What took the time, if these lines turn out to be no steps. Empty if they report no such
    /// thing.
    std::string phase;
    bool isAside = false;  ///< About validation, saving or warm-up, rather than about training.
    bool isInMinutes = false;
    bool hasLoss = false;
    bool countsEpochs = false;  ///< Its lines have no finer count.
    bool isUnnumbered = false;  ///< Each line is one step.
    bool lacksUnit = false;     ///< Its duration is taken for seconds.
    bool isPerStep = false;     ///< Its duration says that it is one step's.
    bool isSetUp = false;       ///< A bar of loading, downloading or the like.
    Origin origin = Origin::Text;

    auto operator<=>(const StepForm&) const = default;
};

/// A line that may be a step or a phase, or that gives a loss. A log can hold millions, so it is
/// kept small.
struct StepLine {
    static constexpr std::int64_t kUnknown = INT64_MIN;

    std::int64_t rawStep = kUnknown;
    Nanos rawDuration = kUnknown;
    Nanos rawTime = kUnknown;
    std::uint32_t form = 0;
    std::uint32_t firstMetric = 0;
    std::uint32_t textHash = 0;
    std::uint32_t source = 0;
    std::uint32_t number = 0;
    std::uint32_t place = 0;
    /// Once it is laid out: its index among the trace's steps or phases, and the steps it covers.
    std::uint32_t drawn = UINT32_MAX;
    std::uint32_t covers : 23 = 0;          ///< 0 for a phase.
    std::uint32_t tellsOfTraining : 1 = 0;  ///< It gives the loss, the throughput or the like.
    std::uint32_t metricCount : 8 = 0;

    std::optional<std::int64_t> step() const { return known(rawStep); }
    std::optional<Nanos> duration() const { return known(rawDuration); }
    std::optional<Nanos> time() const { return known(rawTime); }

private:
    static std::optional<std::int64_t> known(std::int64_t raw) {
        return raw == kUnknown ? std::nullopt : std::optional(raw);
    }
};

/// What each field means in the lines that differ only in their numbers. Fields go by index.
struct LinePlan {
    std::optional<std::uint32_t> form;  ///< Empty if they give neither steps, phases nor a loss.
    std::optional<std::size_t> step, total, epoch, epochs, timed, rank;
    Nanos unit = 0;
    std::vector<std::pair<std::size_t, std::uint32_t>> metrics;  ///< With their names' ids.
    bool tellsOfTraining = false;
};

/// A line that has been taken apart. The next step's line mostly differs from it only in the digits
/// of its numbers, and then has its fields at the same places.
struct KnownLine {
    std::string text;
    std::vector<Field> fields;
    std::vector<std::size_t> digitsInWords;  ///< Their places. "top1" and "top5" are two names.
    LinePlan plan;

    /// If `other` is such a line, `fields` get its numbers.
    bool adopt(std::string_view other);
};

/// What StepLines point into.
class StepTables {
public:
    std::uint32_t idOf(StepForm form);
    /// A line's metrics must be added with no other's between them.
    void addMetric(StepLine& line, std::uint32_t name, double value);

    std::vector<StepForm> forms;
    /// Of lines that were seen lately, since working one out costs most of a line's time.
    std::unordered_map<std::string, LinePlan> plans;
    std::array<KnownLine, 6> recent;
    std::size_t oldestRecent = 0;
    std::vector<std::uint32_t> pageEnds;  ///< By page: the place after its last line.
    StringPool metricNames;
    std::deque<std::uint32_t> metricIds;
    std::deque<double> metricValues;

private:
    std::map<StepForm, std::uint32_t> formIds_;
};

/// How far a line says that its process has come.
struct Count {
    std::optional<std::int64_t> total;
    std::optional<std::int64_t> epoch;
    std::optional<std::int64_t> epochs;
    Nanos elapsed = 0;          ///< Of a bar.
    std::int64_t rounding = 1;  ///< 1,000 for "step: 21K".
};

struct ParsedStep {
    StepLine line;
    Count count;
    std::optional<int> rank;  ///< That the line names.
};

/// Goes by shape: numbers, the words before them and the units after.
std::optional<ParsedStep> parseStepLine(const Record& record, StepTables& tables, LogClock& clock);

/// Adds the numbers that `text` names.
void readMetrics(std::string_view text, StepLine& line, StepTables& tables);
/// Likewise, whatever it names.
void readFields(std::string_view text, StepLine& line, StepTables& tables);

}  // namespace ranklane::logs
