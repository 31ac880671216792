#pragma once

#include <span>

#include "analysis/survival_terms.hpp"

namespace pathmine {

/// Each term overall and by group, with tests and standardised differences. No patient's group is missing.
[[nodiscard]] Results report_baseline(std::span<const Term> terms, const Term& groups, Executor& executor);

}  // namespace pathmine
