#include "analysis/profiles_baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "pathmine/core/text.hpp"
#include "pathmine/stats/group_tests.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

/// A number, or one level of a factor, in one group.
struct Summary {
    double patients = 0;  ///< With the level, or with any value.
    double known = 0;
    double mean = NAN;  ///< A level's share.
    double variance = NAN;
    double median = NAN;
    double q1 = NAN;
    double q3 = NAN;
    std::int64_t behind = 0;  ///< The patients behind a number's mean.
};

/// A line of the baseline table: each group's summary, and then everyone's.
struct Line {
    std::string name;
    std::vector<Summary> groups = {};
};

struct TermProfile {
    std::vector<Line> lines;
    IndependenceTest test;
};

double standardised_difference(const Summary& a, const Summary& b) {
    const double spread = std::sqrt((a.variance + b.variance) / 2);
    return a.mean == b.mean ? 0 : (a.mean - b.mean) / spread;
}

double largest_difference(const Line& line) {
    double largest = NAN;
    for (std::size_t a = 0; a + 1 < line.groups.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b)
            largest = std::fmax(largest, std::abs(standardised_difference(line.groups[a], line.groups[b])));
    }
    return largest;
}

Summary summarise(const Reals& sorted) {
    if (sorted.empty()) return {};
    const auto count = static_cast<double>(sorted.size());
    const double median = sorted_quantile(sorted, 0.5);
    double shift = 0;
    for (const double value : sorted) shift += value - median;
    const double mean = median + shift / count;
    double squares = 0;
    for (const double value : sorted) squares += (value - mean) * (value - mean);
    return {count,
            count,
            mean,
            squares / (count - 1),
            median,
            sorted_quantile(sorted, 0.25),
            sorted_quantile(sorted, 0.75),
            patients_behind_mean(sorted)};
}

TermProfile profile_number(const Variable& variable, const Variable& groups) {
    ByGroup values(groups.levels.size());
    for (std::size_t i = 0; i < variable.values.size(); ++i) {
        if (!std::isnan(variable.values[i]))
            values[static_cast<std::size_t>(groups.values[i])].push_back(variable.values[i]);
    }
    Line line{variable.name};
    Reals all;
    for (Reals& group : values) {
        std::ranges::sort(group);
        line.groups.push_back(summarise(group));
        const auto added = all.insert(all.end(), group.begin(), group.end());
        std::inplace_merge(all.begin(), added, all.end());
    }
    line.groups.push_back(summarise(all));
    return {{line}, {kruskal_wallis(values), HUGE_VAL}};
}

TermProfile profile_factor(const Term& term, const Variable& groups) {
    const Variable& variable = *term.variable;
    ByGroup counts(groups.levels.size(), Reals(variable.levels.size()));
    Reals all(variable.levels.size());
    for (std::size_t i = 0; i < variable.values.size(); ++i) {
        if (std::isnan(variable.values[i])) continue;
        const auto level = static_cast<std::size_t>(variable.values[i]);
        ++counts[static_cast<std::size_t>(groups.values[i])][level];
        ++all[level];
    }
    TermProfile profile{{}, test_independence(counts)};
    counts.push_back(all);
    for (std::size_t level = 0; level < all.size(); ++level) profile.lines.push_back({term.level_name(level)});
    for (const Reals& group : counts) {
        const double known = std::accumulate(group.begin(), group.end(), 0.0);
        for (std::size_t level = 0; level < all.size(); ++level) {
            const double share = group[level] / known;
            profile.lines[level].groups.push_back({group[level], known, share, share * (1 - share)});
        }
    }
    return profile;
}

std::string count_text(double count, double total) {
    const std::string text = format_count(static_cast<std::uint64_t>(count));
    return total > 0 ? fmt::format("{} ({:.1f}%)", text, 100 * count / total) : text;
}

std::string number_text(double value) {
    return std::isnan(value)        ? "-"
           : std::abs(value) >= 100 ? fmt::format("{:.0f}", value)
                                    : fmt::format("{:.3g}", value);
}

std::string mean_text(double mean, double sd) {
    return fmt::format("{} ({})", number_text(mean), number_text(sd));
}

std::string median_text(double median, double q1, double q3) {
    return fmt::format("{} ({} to {})", number_text(median), number_text(q1), number_text(q3));
}

/// The baseline table once more, written from the protected long tables.
void derive_baseline(Table& wide, const Results& earlier) {
    const Table& sizes = earlier.table("baseline_sizes");
    const Table& levels = earlier.table("baseline_levels");
    const Table& numbers = earlier.table("baseline_numbers");
    const Table& tests = earlier.table("baseline_tests");
    const auto& groups = std::get<Texts>(sizes.column("group").values);
    if (groups.empty()) return;
    wide.columns = {{"characteristic", Role::label, Texts{}}};
    for (const std::string& group : groups) wide.columns.push_back({group, Role::derived, Texts{}});
    Reals ps;
    const auto set = [&](const std::string& line, const std::string& group, std::string text, double p) {
        if (wide.rows() == 0 || wide.columns.front().text(wide.rows() - 1) != line) {
            for (Column& column : wide.columns) std::get<Texts>(column.values).emplace_back("\u2013");
            std::get<Texts>(wide.columns.front().values).back() = line;
            ps.push_back(p);
        }
        const auto place = static_cast<std::size_t>(std::ranges::find(groups, group) - groups.begin());
        if (place < groups.size() && !text.empty())
            std::get<Texts>(wide.columns[place + 1].values).back() = std::move(text);
    };
    for (std::size_t g = 0; g < groups.size(); ++g)
        set("patients", groups[g], count_text(sizes.column("patients").number(g), 0), NAN);
    std::size_t level = 0;
    std::size_t number = 0;
    for (std::size_t t = 0; t < tests.rows(); ++t) {
        const std::string term = tests.column("term").text(t);
        double p = tests.column("p").number(t);
        for (; level < levels.rows() && levels.column("variable").text(level) == term; ++level) {
            const double count = levels.column("patients").number(level);
            set(levels.column("term").text(level), levels.column("group").text(level),
                std::isnan(count) ? "" : count_text(count, levels.column("known").number(level)),
                std::exchange(p, NAN));
        }
        const std::size_t first = number;
        const auto at = [&](const char* column, std::size_t row) { return numbers.column(column).number(row); };
        for (; number < numbers.rows() && numbers.column("term").text(number) == term; ++number) {
            set(term + ", mean (SD)", numbers.column("group").text(number),
                std::isnan(at("mean", number)) ? "" : mean_text(at("mean", number), at("sd", number)), NAN);
        }
        for (std::size_t row = first; row < number; ++row) {
            set(term + ", median (IQR)", numbers.column("group").text(row),
                std::isnan(at("q1", row)) ? "" : median_text(at("median", row), at("q1", row), at("q3", row)), p);
        }
    }
    wide.columns.push_back({"p", Role::other, std::move(ps)});
}

class BaselineTables {
public:
    explicit BaselineTables(const Term& groups) : reference_(groups.reference) {
        const Variable& variable = *groups.variable;
        for (std::size_t level = 0; level < variable.levels.size(); ++level) names_.push_back(groups.level_name(level));
        names_.emplace_back("all");
        sizes_.resize(names_.size());
        for (const double level : variable.values) ++sizes_[static_cast<std::size_t>(level)];
        sizes_.back() = static_cast<double>(variable.values.size());
        // Counts inside text cannot be protected, so this table has no roles. Its shared twin is written anew.
        for (const std::string& name : names_) wide.columns.push_back({name, Role::undeclared, Texts{}});
        wide.columns.insert(wide.columns.end(), {{"p", Role::other, Reals{}}, {"max_smd", Role::other, Reals{}}});
        add_wide("patients", [&](std::size_t g) { return count_text(sizes_[g], sizes_.back()); });
    }

    void add(const Variable& variable, const TermProfile& profile) {
        const ChiSquaredTest& test = profile.test.test;
        double largest = NAN;
        Integers cells;
        for (const Line& line : profile.lines) {
            for (const Summary& of : line.groups)
                cells.push_back(variable.factor ? static_cast<std::int64_t>(of.patients) : of.behind);
            const double difference = largest_difference(line);
            largest = std::fmax(largest, difference);
            add_line(line, variable, &line == profile.lines.data() ? test.p() : NAN, difference);
        }
        if (profile.lines.empty()) return;
        if (const auto& of = profile.lines.front().groups; of.back().known < sizes_.back())
            add_wide(variable.name + ", missing",
                     [&](std::size_t g) { return count_text(sizes_[g] - of[g].known, sizes_[g]); });
        add_row(tests, variable.name, variable.factor ? "chi-squared" : "Kruskal-Wallis", test.statistic, test.df,
                test.p(), largest, profile.test.least_expected < 5 ? "an expected count is below 5" : "");
        least_cells_.push_back(least_present(cells));
    }

    [[nodiscard]] std::vector<Table> finish() && {
        Table sizes{"baseline_sizes", {{"group", Role::label, names_}, {"patients", Role::count, sizes_}}, false};
        Integers is_all(names_.size());
        is_all.back() = 1;
        share(sizes, {.patients = "patients",
                      .labels = {"group"},
                      .counts = {{"patients"}},
                      .parts = {{"patients", {"is_all"}}},
                      .extra = {{"is_all", Role::other, is_all}}});
        share(levels, {.patients = "known",
                       .plain = {"variable"},
                       .labels = {"term", "group"},
                       .named_by = "patients",
                       .counts = {{"patients"}, {"known"}},
                       .parts = {{"patients", {"variable", "group"}, "known"}, {"patients", {"term", "is_all"}}},
                       .extra = behind_levels_.columns});
        share(numbers, {.patients = "patients",
                        .plain = {"term"},
                        .labels = {"group"},
                        .counts = {{"patients"}},
                        .statistics = {{{"mean", "sd"}, "behind"}, {{"median"}, "half"}, {{"q1", "q3"}, "quarter"}},
                        .extra = behind_numbers_.columns});
        // A test's statistic follows from the cells, and so could give a small one back.
        share(tests, {.patients = "cohort",
                      .plain = {"term", "test"},
                      .statistics = {{{"statistic", "p", "max_smd"}, "least_cell"}},
                      .extra = {patient_column("cohort", static_cast<std::size_t>(sizes_.back())),
                                patient_column("least_cell", least_cells_)}});
        share(wide, {.derive = derive_baseline});
        return {std::move(sizes), std::move(levels), std::move(numbers), std::move(tests), std::move(wide)};
    }

    Table wide{"baseline", {{"characteristic", Role::undeclared, Texts{}}}};
    Table levels{"baseline_levels",
                 {{"term", Role::label, Texts{}},
                  {"group", Role::label, Texts{}},
                  {"patients", Role::count, Integers{}},
                  {"known", Role::count, Integers{}},
                  {"share", Role::derived, Reals{}, "patients", "known"},
                  {"smd", Role::derived, Reals{}}}};
    Table numbers{"baseline_numbers",
                  {{"term", Role::other, Texts{}},
                   {"group", Role::label, Texts{}},
                   {"patients", Role::count, Integers{}},
                   {"mean", Role::derived, Reals{}},
                   {"sd", Role::derived, Reals{}},
                   {"median", Role::derived, Reals{}},
                   {"q1", Role::derived, Reals{}},
                   {"q3", Role::derived, Reals{}},
                   {"smd", Role::derived, Reals{}}}};
    Table tests{"baseline_tests",
                {{"term", Role::other, Texts{}},
                 {"test", Role::other, Texts{}},
                 {"statistic", Role::other, Reals{}},
                 {"df", Role::other, Integers{}},
                 {"p", Role::other, Reals{}},
                 {"max_smd", Role::other, Reals{}},
                 {"note", Role::other, Texts{}}}};

private:
    template <class Cell>
    void add_wide(const std::string& name, const Cell& cell, double p = NAN, double difference = NAN) {
        std::get<Texts>(wide.columns.front().values).push_back(name);
        for (std::size_t g = 0; g < names_.size(); ++g) std::get<Texts>(wide.columns[g + 1].values).push_back(cell(g));
        std::get<Reals>(wide.columns[names_.size() + 1].values).push_back(p);
        std::get<Reals>(wide.columns.back().values).push_back(difference);
    }

    void add_line(const Line& line, const Variable& variable, double p, double difference) {
        const bool factor = variable.factor;
        const std::vector<Summary>& of = line.groups;
        Integers behind;
        for (const Summary& some : of) behind.push_back(some.behind);
        behind.back() = least_present(behind);  // Everyone's mean, less the others', is that of a withheld group.
        for (std::size_t g = 0; g < names_.size(); ++g) {
            const auto patients = static_cast<std::int64_t>(of[g].patients);
            const double smd = g + 1 < names_.size() ? standardised_difference(of[g], of[reference_]) : NAN;
            if (factor) {
                add_row(levels, line.name, names_[g], patients, static_cast<std::int64_t>(of[g].known), of[g].mean,
                        smd);
                add_row(behind_levels_, variable.name, g + 1 == names_.size() ? 1 : 0);
            } else {
                add_row(numbers, line.name, names_[g], patients, of[g].mean, std::sqrt(of[g].variance), of[g].median,
                        of[g].q1, of[g].q3, smd);
                add_row(behind_numbers_, behind[g], patients / 2, patients / 4);
            }
        }
        if (factor) {
            add_wide(
                line.name, [&](std::size_t g) { return count_text(of[g].patients, of[g].known); }, p, difference);
            return;
        }
        const auto mean = [&](std::size_t g) { return mean_text(of[g].mean, std::sqrt(of[g].variance)); };
        const auto median = [&](std::size_t g) { return median_text(of[g].median, of[g].q1, of[g].q3); };
        add_wide(line.name + ", mean (SD)", mean, NAN, difference);
        add_wide(line.name + ", median (IQR)", median, p);
    }

    std::size_t reference_;
    Texts names_;
    Reals sizes_;
    Integers least_cells_;
    Table behind_levels_{"", {{"variable", Role::other, Texts{}}, {"is_all", Role::other, Integers{}}}};
    Table behind_numbers_{
        "",
        {{"behind", Role::count, Integers{}}, {"half", Role::count, Integers{}}, {"quarter", Role::count, Integers{}}}};
};

}  // namespace

Results report_baseline(std::span<const Term> terms, const Term& groups, Executor& executor) {
    const Variable& by = *groups.variable;
    std::vector<TermProfile> profiles(terms.size());
    executor.for_each_here(terms.size(), [&](std::size_t t, std::size_t) {
        profiles[t] = terms[t].variable->factor ? profile_factor(terms[t], by) : profile_number(*terms[t].variable, by);
    });
    BaselineTables tables(groups);
    for (std::size_t t = 0; t < terms.size(); ++t) tables.add(*terms[t].variable, profiles[t]);
    const auto differing = std::ranges::count_if(std::get<Reals>(tables.tests.column("max_smd").values),
                                                 [](double difference) { return difference > 0.1; });
    Results results{
        .title = {},
        .summary = {fmt::format("{} of {} characteristics differ by {}, by a standardised difference above 0.1.",
                                differing, terms.size(), by.name)},
        .methods = {"Characteristics were compared between groups by Pearson's chi-squared test for categories and "
                    "the Kruskal-Wallis test for numbers, and by standardised differences."},
        .tables = std::move(tables).finish(),
        .sections = {
            {"Characteristics by " + by.name,
             {TableView{"baseline",
                        "Baseline table",
                        "Percentages are of those with a value. max_smd is the largest standardised "
                        "difference between two groups; unlike p, it does not depend on their size.",
                        {},
                        2 * max_coefficients},
              shared_only(TableView{
                  "baseline", "Baseline table", "Percentages are of those with a value.", {}, 2 * max_coefficients}),
              shared(TableView{"baseline_tests", "Tests of a difference between groups", "", {}, max_coefficients})}}}};
    share_methods(results);
    return results;
}

}  // namespace pathmine
