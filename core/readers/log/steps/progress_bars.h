#pragma once

#include "core/readers/log/steps/step_line.h"

namespace ranklane::logs {

/// A tqdm bar: `Epoch 0:  6%|██  | 30/500 [01:08<18:56,  2.88s/it, loss=2.6]`.
struct Bar {
    std::size_t end = 0;
    std::string_view title;
    std::int64_t count = 0;
    std::string total;
    Nanos elapsed = 0;
    std::optional<Nanos> pace;  ///< Smoothed. Only for a bar that counts iterations.
};
std::optional<Bar> findBar(std::string_view text);

/// Turns the redrawings of each speaker's bars into steps.
class ProgressBars {
public:
    /// Empty where the count has not moved, or is not of training.
    std::optional<StepLine> stepOf(const Bar& bar, std::string_view text, std::uint32_t speaker,
                                   StepTables& tables);
    /// Hugging Face's Trainer prints a step's metrics on a line of their own, after its bar.
    static void addMetrics(std::string_view text, StepLine& last, StepTables& tables);

private:
    struct Drawn {
        std::int64_t count = 0;
        Nanos elapsed = 0;
    };
    std::map<std::pair<std::uint32_t, std::string>, Drawn> last_;
};

}  // namespace ranklane::logs
