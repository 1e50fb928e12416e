#pragma once

#include "core/rules/rule_book.h"
#include "core/text/zone.h"

namespace ranklane {

/// What the user can say of how logs are to be read.
struct LogOptions {
    rules::RuleBook rules;
    std::optional<Zone> zone;  ///< Of times that state none.
    /// False gives each lane one slice for all of its steps. That is enough for a verdict, and
    /// saves a third of the time and memory where nothing is drawn.
    bool drawsEachStep = true;
    /// False leaves the pages empty, for a trace whose detail is thrown away. It needs
    /// `drawsEachStep` off.
    bool keepsText = true;

    /// Differs for options that may read a log differently.
    std::string digest() const { return rules.digest() + (zone ? " " + zone->name() : ""); }
};

}  // namespace ranklane
