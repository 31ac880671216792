#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/table/results.hpp"

// How an analysis declares what may leave a secure room. It states facts; `protect` in output/share.hpp applies the
// rules. "Patients" here are always distinct people: never weights, periods or records.
namespace pathmine {

using ColumnNames = std::vector<std::string>;

/// What stands for a label that too few patients have, under `Sharing::keep_unnamed`.
inline constexpr const char* withheld_label = "(withheld)";

/// A column that is suppressed where it is small, and rounded elsewhere.
struct SharedCount {
    std::string column;
    std::string patients = {};  ///< The patients behind each value, if it counts something else.
    std::string out_of = {};    ///< The patients of whom these are some. Too few others suppress the count too.
};

/// Means, coefficients or tests, which counts cannot give. They are shown where enough patients are behind them.
struct SharedStatistics {
    ColumnNames columns;
    std::string patients = {};  ///< Empty: the row's.
    /// For columns that are named after a state or code: the patients who have it. With too few, the columns go.
    std::optional<std::int64_t> named_by = {};
    int digits = 3;  ///< More would help to work back to the data.
};

/// The values of a count, in the rows that agree in `within`, are parts of one whole.
struct SharedParts {
    std::string count;
    ColumnNames within = {};
    std::string total = {};  ///< The count that holds the whole, if there is one.
};

/// The differences between the rows that agree in `within` are patients too. A row is left out if they are too few.
struct SharedSteps {
    ColumnNames counts = {};
    ColumnNames within = {};
    std::string name = {};  ///< A column of text that says what each step is. Joined steps join their names.
};

/// Only the columns that it names are shared, with the ratios of its counts (`Column::numerator`).
struct Sharing {
    /// The patients behind each row. A row with too few is left out. Empty only for a table that `derive` fills.
    std::string patients = {};
    ColumnNames plain = {};  ///< Say nothing about patients: a period, a k, the name of a column.
    /// States, codes or levels. The rows of one go unless enough patients have it, by `named_by`, in some row.
    ColumnNames labels = {};
    std::string named_by = {};  ///< Empty: `patients`.
    bool keep_unnamed = false;  ///< Each row has to justify its own labels, and else shows `withheld_label`.
    std::vector<SharedCount> counts = {};
    std::vector<SharedStatistics> statistics = {};
    std::vector<SharedParts> parts = {};
    SharedSteps steps = {};
    /// Further columns for the names above, which the full results do not show. They hide the table's own columns of
    /// the same name. A single value stands for every row.
    std::vector<Column> extra = {};
    /// Adds columns to the protected table, from it and from the protected tables before it. It must capture no count.
    std::function<void(Table& table, const Results& earlier)> derive = {};
    std::string file = {};  ///< Saves the table under this name, even if the full results do not save it.
};

void share(Table& table, Sharing sharing);

/// For a table whose every figure rests on all of a cohort: shares the columns of `Role::other`.
void share_cohort_figures(Table& table, std::size_t patients);

/// A column for `Sharing::extra`.
[[nodiscard]] Column patient_column(std::string name, Integers patients);
[[nodiscard]] Column patient_column(std::string name, std::size_t patients);

/// The least of some numbers of patients that is not 0: what is behind a figure that would give each of them away.
[[nodiscard]] std::int64_t least_present(const Integers& patients);

/// The patients behind a mean of these values. Where most have one value, the mean counts the others, so it is they.
[[nodiscard]] std::int64_t patients_behind_mean(const Reals& values);

/// Vouches for the sentences that `results.methods` holds now.
void share_methods(Results& results);

/// Adds a sentence to the methods of both reports.
void add_shared_method(Results& results, std::string sentence);

/// A chart or a view for both reports.
template <class Item>
[[nodiscard]] Item shared(Item item) {
    item.audience = Audience::both;
    return item;
}

/// One that stands in, in the shared report, for what only the full one can show.
template <class Item>
[[nodiscard]] Item shared_only(Item item) {
    item.audience = Audience::shared;
    return item;
}

}  // namespace pathmine
