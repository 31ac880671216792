#pragma once

#include "output/cell_rule.hpp"
#include "pathmine/table/sharing.hpp"

// Both take a table that has a declaration.
namespace pathmine::output {

/// Shows the rule the table's wholes and their parts. Call it for every table before any is protected.
void guard_parts(const Table& table, CellRule& rule);

/// The declared rows and columns, protected. It keeps the name and the declaration, and is not yet derived from.
[[nodiscard]] Table protect_table(const Table& table, const CellRule& rule);

}  // namespace pathmine::output
