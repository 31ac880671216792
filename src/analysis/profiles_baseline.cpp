#include "analysis/profiles_baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pathmine/core/text.hpp"
#include "pathmine/stats/group_tests.hpp"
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
            sorted_quantile(sorted, 0.75)};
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

class BaselineTables {
public:
    explicit BaselineTables(const Term& groups) : reference_(groups.reference) {
        const Variable& variable = *groups.variable;
        for (std::size_t level = 0; level < variable.levels.size(); ++level) names_.push_back(groups.level_name(level));
        names_.emplace_back("all");
        sizes_.resize(names_.size());
        for (const double level : variable.values) ++sizes_[static_cast<std::size_t>(level)];
        sizes_.back() = static_cast<double>(variable.values.size());
        // Counts inside text cannot be protected, so this table has no roles and is never shared.
        for (const std::string& name : names_) wide.columns.push_back({name, Role::undeclared, Texts{}});
        wide.columns.insert(wide.columns.end(), {{"p", Role::other, Reals{}}, {"max_smd", Role::other, Reals{}}});
        add_wide("patients", [&](std::size_t g) { return count_text(sizes_[g], sizes_.back()); });
    }

    void add(const Variable& variable, const TermProfile& profile) {
        const ChiSquaredTest& test = profile.test.test;
        double largest = NAN;
        for (const Line& line : profile.lines) {
            const double difference = largest_difference(line);
            largest = std::fmax(largest, difference);
            add_line(line, variable.factor, &line == profile.lines.data() ? test.p() : NAN, difference);
        }
        if (profile.lines.empty()) return;
        if (const auto& of = profile.lines.front().groups; of.back().known < sizes_.back())
            add_wide(variable.name + ", missing",
                     [&](std::size_t g) { return count_text(sizes_[g] - of[g].known, sizes_[g]); });
        add_row(tests, variable.name, variable.factor ? "chi-squared" : "Kruskal-Wallis", test.statistic, test.df,
                test.p(), largest, profile.test.least_expected < 5 ? "an expected count is below 5" : "");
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

    void add_line(const Line& line, bool factor, double p, double difference) {
        const std::vector<Summary>& of = line.groups;
        for (std::size_t g = 0; g < names_.size(); ++g) {
            const auto patients = static_cast<std::int64_t>(of[g].patients);
            const double smd = g + 1 < names_.size() ? standardised_difference(of[g], of[reference_]) : NAN;
            if (factor) {
                add_row(levels, line.name, names_[g], patients, static_cast<std::int64_t>(of[g].known), of[g].mean,
                        smd);
            } else {
                add_row(numbers, line.name, names_[g], patients, of[g].mean, std::sqrt(of[g].variance), of[g].median,
                        of[g].q1, of[g].q3, smd);
            }
        }
        if (factor) {
            add_wide(
                line.name, [&](std::size_t g) { return count_text(of[g].patients, of[g].known); }, p, difference);
            return;
        }
        const auto mean = [&](std::size_t g) {
            return fmt::format("{} ({})", number_text(of[g].mean), number_text(std::sqrt(of[g].variance)));
        };
        const auto median = [&](std::size_t g) {
            return fmt::format("{} ({} to {})", number_text(of[g].median), number_text(of[g].q1),
                               number_text(of[g].q3));
        };
        add_wide(line.name + ", mean (SD)", mean, NAN, difference);
        add_wide(line.name + ", median (IQR)", median, p);
    }

    std::size_t reference_;
    Texts names_;
    Reals sizes_;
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
    return {.title = {},
            .summary = {fmt::format("{} of {} characteristics differ by {}, by a standardised difference above 0.1.",
                                    differing, terms.size(), by.name)},
            .methods = {"Characteristics were compared between groups by Pearson's chi-squared test for categories and "
                        "the Kruskal-Wallis test for numbers, and by standardised differences."},
            .tables = {std::move(tables.wide), std::move(tables.levels), std::move(tables.numbers),
                       std::move(tables.tests)},
            .sections = {
                {"Characteristics by " + by.name,
                 {TableView{"baseline",
                            "Baseline table",
                            "Percentages are of those with a value. max_smd is the largest standardised "
                            "difference between two groups; unlike p, it does not depend on their size.",
                            {},
                            2 * max_coefficients},
                  TableView{"baseline_tests", "Tests of a difference between groups", "", {}, max_coefficients}}}}};
}

}  // namespace pathmine
