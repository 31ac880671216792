#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "analysis/sequence_charts.hpp"
#include "pathmine/sequences/summaries.hpp"
#include "pathmine/table/sharing.hpp"

// The patients behind the tables on sequences, which count weights and periods, and what is shared of those tables.
namespace pathmine {

/// Summaries in unweighted, distinct patients. `members` are places among the distinct sequences.
class SequencePatients {
public:
    explicit SequencePatients(const Sequences& sequences);

    [[nodiscard]] std::int64_t with(std::uint32_t member) const { return counts_[member]; }
    [[nodiscard]] std::int64_t among(std::span<const std::uint32_t> members) const;
    /// By period and state.
    [[nodiscard]] StateTable distribution(std::span<const std::uint32_t> members) const;
    /// By state: those who are ever in it.
    [[nodiscard]] Integers visitors(std::span<const std::uint32_t> members) const;

private:
    const Sequences& sequences_;
    Integers counts_;
};

/// For each row of a table with the columns count and total, the patients behind the two.
struct RowPatients {
    Integers count;
    Integers total;

    void add(double behind_count, double behind_total);
    /// A row needs enough patients in its total, and a label enough in one of its counts.
    [[nodiscard]] Sharing sharing(ColumnNames plain, ColumnNames labels) &&;
};

/// The modal states, and the entropies, of a protected distribution. Exact ones would give its small counts away.
[[nodiscard]] Sharing modal_sharing(const std::string& distribution);
[[nodiscard]] Sharing entropy_sharing(const std::string& distribution, std::size_t states);

/// For the rows of all pairs of states.
[[nodiscard]] Sharing transition_sharing(const Sequences& sequences);

/// An index plot for sharing only: each stripe is a band of neighbours, in its commonest state of each period.
[[nodiscard]] Table banded_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups,
                                   const std::string& name, const std::string& file, std::uint64_t min_cell);

/// For `Chart::panel_sizes`.
[[nodiscard]] Table panel_size_table(std::string name, Texts groups, Integers patients);

}  // namespace pathmine
