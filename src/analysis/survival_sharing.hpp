#pragma once

#include <string>

#include "pathmine/stats/follow_up.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {

/// Curves for sharing. Each step of an exact curve is one patient's event, so these stand at round times instead, and
/// are estimated by the actuarial method from the protected numbers at risk and of events so far.
class LifeTable {
public:
    LifeTable(std::string name, EventKind counted);

    void add_group(const std::string& name, const FollowUp& group, double interval);
    /// With the columns group, time, at_risk and events_so_far; for the outcome, also survival, lower and upper.
    [[nodiscard]] Table table(std::string file) &&;

private:
    Table table_;
    EventKind counted_;
    bool sampling_ = false;
};

/// The cumulative incidence, from the protected life tables of the outcome and of the competing event.
[[nodiscard]] Table shared_incidence(std::string name, std::string file, const std::string& outcome,
                                     const std::string& competing);

/// Adds to a protected table of groups the time at which each one's curve, in the tables `curves`, reaches a half.
void add_shared_medians(Table& groups, const ColumnNames& curves, const Results& earlier);

}  // namespace pathmine
