#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pathmine/analysis/survival.hpp"
#include "pathmine/stats/fit.hpp"

// The columns of a table of patients as the terms of a model, for survival and for profiles.
namespace pathmine {

inline constexpr std::size_t max_coefficients = 500;
inline constexpr std::size_t max_groups = 100;

using PatientRows = std::vector<std::uint32_t>;

struct Variable {
    std::string name;
    Reals values = {};  ///< A factor's are numbers of its levels, from 0. NaN is missing.
    bool factor = false;
    Texts levels = {};  ///< In the order of `label_less`.

    /// The same column with a level for each distinct number.
    [[nodiscard]] Variable as_factor() const;
    /// Puts the levels, as they were met, in order.
    void sort_levels();
};

struct Variables {
    std::vector<Variable> all;

    /// The named columns of a table, with text as factors. @throws InputError if one is not there.
    [[nodiscard]] static Variables of(const Table& table, std::span<const std::string> names);

    [[nodiscard]] const Variable& operator[](std::string_view name) const;
    [[nodiscard]] std::size_t rows() const { return all.front().values.size(); }
    /// The rows that have a value in each of these columns.
    [[nodiscard]] PatientRows complete_rows(std::span<const std::string> names) const;

    /// Keeps these rows, by rising `key` if one is named, in an order that depends on their values alone.
    void sort_rows(const PatientRows& rows, std::string_view key = {});
    /// Turns the columns that the settings call factors into factors. @throws InputError if one is not a term.
    void apply(const TermSettings& settings);
};

/// A comma list's items, each once.
[[nodiscard]] std::vector<std::string> list_items(const std::string& list);
/// The terms that are factors even if they hold numbers.
[[nodiscard]] std::vector<std::string> named_factors(const TermSettings& settings);

/// A variable's columns in a model: itself, or an indicator for each level that occurs but the reference.
struct Term {
    /// `weights` has one for each of `rows`, or is empty. @throws InputError if the reference is not among the rows.
    Term(const Variable& of, const TermSettings& settings, const PatientRows& rows, std::span<const double> weights);

    [[nodiscard]] std::size_t width() const { return levels.empty() ? 1 : levels.size(); }
    [[nodiscard]] std::string level_name(std::size_t level) const;
    /// "age", or "sex=F".
    [[nodiscard]] std::string name(std::size_t column) const;
    [[nodiscard]] std::string reference_level() const { return levels.empty() ? "" : variable->levels[reference]; }
    void fill(std::size_t column, const PatientRows& rows, Reals& values) const;

    const Variable* variable;
    std::size_t reference = 0;
    std::vector<std::size_t> levels;  ///< Empty for a number, and for a factor with one level, which is a constant.
};

/// @throws InputError beyond `max_coefficients` columns.
[[nodiscard]] std::vector<Term> make_terms(const Variables& variables, const TermSettings& settings,
                                           const PatientRows& rows, std::span<const double> weights = {});
[[nodiscard]] std::size_t total_width(std::span<const Term> terms);

/// "collinear", "separation" or nothing.
[[nodiscard]] std::string status_note(Estimability status);
/// "1.25 (1.10 to 1.42)", or why there is no ratio.
[[nodiscard]] std::string ratio_text(const Fit& fit, std::size_t index);
/// "p = 0.032" or "p < 0.001".
[[nodiscard]] std::string p_text(double p);
/// Warnings that name the rows of a table whose `note` is set.
[[nodiscard]] std::vector<std::string> estimability_warnings(const Table& table, std::string_view ratio);

/// A column to read from files.
struct ColumnRequest {
    enum class Kind : std::uint8_t { term, factor, time, weight, frequency };
    std::string name;
    std::string flag;
    Kind kind;
};

struct PatientFiles {
    Variables variables;
    std::string note;  ///< On repeated ids.
};

/// Reads the columns, each name once. A term is a factor if it holds text. Not collective.
[[nodiscard]] PatientFiles read_patients(std::span<const std::filesystem::path> files,
                                         std::span<const ColumnRequest> requests, const std::string& id,
                                         const ReadOptions& options);
/// Adds a request for each term.
void request_terms(const TermSettings& settings, std::vector<ColumnRequest>& requests);

}  // namespace pathmine
