#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analysis/study/plan.hpp"
#include "pathmine/analysis/context.hpp"
#include "pathmine/records/scan.hpp"

namespace pathmine {

/// What was read for a plan. It is the same on every rank.
struct Records {
    TextIndex ids;               ///< Of the people, numbered in the order of `TextIndex::order`.
    std::vector<Events> events;  ///< By `Need`, as are the next two.
    std::vector<std::array<FlawCount, flaw_kinds>> flaws;
    std::vector<Cancellations> cancellations;

    std::vector<std::uint64_t> rows;  ///< By source; 0 if nothing needed it.
    std::vector<TablePart> parts;     ///< For `RowPlace`, as is the next.
    std::vector<std::filesystem::path> part_files;
};

/// Reads the sources of the index first, and then of the others only the rows of people with an index record. A source
/// is read twice only if it holds the index and is also wanted without a code list.
/// Collective, and resumable after any part of a file.
[[nodiscard]] Records read_records(const StudyPlan& plan, Context& context);

/// What was read, and the rows that could not be used. For the coordinator.
[[nodiscard]] Results report_records(const Records& records, const StudyPlan& plan);

}  // namespace pathmine
