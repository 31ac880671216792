#include "analysis/survival_terms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/stats/follow_up.hpp"
#include "table/could_be_id.hpp"

namespace pathmine {
namespace {

/// The items of --reference, as (column, level).
std::vector<std::pair<std::string, std::string>> references(const TermSettings& settings) {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const std::string_view item : list_items(settings.reference)) {
        const std::size_t equals = item.find('=');
        if (equals == std::string_view::npos)
            throw InputError("--reference takes items such as sex=F, and \"{}\" has no \"=\".", item);
        pairs.emplace_back(trim(item.substr(0, equals)), trim(item.substr(equals + 1)));
    }
    return pairs;
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
    const std::string nearest = nearest_word(word, candidates);
    return nearest.empty() || could_be_id(nearest) ? "" : fmt::format(" Did you mean \"{}\"?", nearest);
}

Variable to_variable(const Column& column) {
    Variable variable{column.name, Reals(column.size())};
    const auto* texts = std::get_if<Texts>(&column.values);
    if (texts == nullptr) {
        for (std::size_t i = 0; i < variable.values.size(); ++i) variable.values[i] = column.number(i);
        return variable;
    }
    variable.factor = true;
    std::unordered_map<std::string_view, double> codes = {{"", NAN}};
    for (std::size_t i = 0; i < texts->size(); ++i) {
        const auto [entry, added] = codes.try_emplace((*texts)[i], static_cast<double>(variable.levels.size()));
        if (added) variable.levels.push_back((*texts)[i]);
        variable.values[i] = entry->second;
    }
    variable.sort_levels();
    return variable;
}

std::uint64_t mix(std::uint64_t hash, double value) {
    hash = (hash ^ (std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value))) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32U) * 0xD6E8FEB86659FD93;
    return hash ^ hash >> 32U;
}

}  // namespace

void declare(Settings& settings, TermSettings& terms) {
    settings.add("terms", terms.terms, "Covariates, as a comma list of columns; text columns are factors");
    settings.add("factors", terms.factors, "Terms whose numbers are levels, not amounts");
    settings.add("reference", terms.reference, "Reference levels, as in sex=F,region=north (default: the commonest)");
}

std::vector<std::string> list_items(const std::string& list) {
    std::vector<std::string> items;
    for (std::string& item : split(list, ',')) {
        if (!item.empty() && std::ranges::count(items, item) == 0) items.push_back(std::move(item));
    }
    return items;
}

std::vector<std::string> named_factors(const TermSettings& settings) {
    const std::vector<std::string> terms = list_items(settings.terms);
    std::vector<std::string> names = list_items(settings.factors);
    for (const auto& [column, level] : references(settings)) names.push_back(column);
    for (const std::string& name : names) {
        if (std::ranges::count(terms, name) == 0) {
            throw InputError("--factors or --reference names \"{}\", which is not in --terms. Add it there.{}", name,
                             suggestion(name, terms));
        }
    }
    if (std::ranges::count(terms, "cluster") > 0) names.emplace_back("cluster");
    return names;
}

Variable Variable::as_factor() const {
    if (factor) return *this;
    Variable result{name, values, true};
    std::unordered_map<double, double> codes;
    for (double& value : result.values) {
        if (std::isnan(value)) continue;
        const auto [entry, added] = codes.try_emplace(value, static_cast<double>(codes.size()));
        if (added) result.levels.push_back(fmt::format("{}", value + 0.0));
        value = entry->second;
    }
    result.sort_levels();
    return result;
}

void Variable::sort_levels() {
    PatientRows order(levels.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) { return label_less(levels[a], levels[b]); });
    Reals code(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) code[order[i]] = static_cast<double>(i);
    levels = pick(levels, order);
    for (double& value : values) value = std::isnan(value) ? value : code[static_cast<std::size_t>(value)];
}

Variables Variables::of(const Table& table, std::span<const std::string> names) {
    std::vector<std::string> present;
    for (const Column& column : table.columns) present.push_back(column.name);
    Variables variables;
    for (const std::string& name : names) {
        if (std::ranges::count(present, name) == 0) {
            throw InputError("the patients have no column \"{}\".{} Their columns are {}.", name,
                             suggestion(name, present), fmt::join(present, ", "));
        }
        variables.all.push_back(to_variable(table.column(name)));
    }
    return variables;
}

const Variable& Variables::operator[](std::string_view name) const {
    return all.at(std::ranges::find(all, name, &Variable::name) - all.begin());
}

PatientRows Variables::complete_rows(std::span<const std::string> names) const {
    PatientRows kept(narrow<std::int32_t>(rows()));
    std::iota(kept.begin(), kept.end(), 0);
    for (const std::string& name : names) {
        const Reals& values = (*this)[name].values;
        std::erase_if(kept, [&](std::uint32_t row) { return std::isnan(values[row]); });
    }
    return kept;
}

void Variables::sort_rows(const PatientRows& rows, std::string_view key) {
    // Ties go by a hash of the whole row. Should two different rows share all 64 bits, only rounding would differ.
    std::vector<std::uint64_t> hashes(this->rows());
    for (const Variable& variable : all) {
        for (std::size_t i = 0; i < hashes.size(); ++i) hashes[i] = mix(hashes[i], variable.values[i]);
    }
    struct Entry {
        double key;
        std::uint64_t hash;
        std::uint32_t row;
    };
    const Reals* keys = key.empty() ? nullptr : &(*this)[key].values;
    std::vector<Entry> entries(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
        entries[i] = {keys == nullptr ? 0 : (*keys)[rows[i]], hashes[rows[i]], rows[i]};
    boost::sort::pdqsort_branchless(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
        return (a.key < b.key) | ((a.key == b.key) & (a.hash < b.hash));
    });
    Reals sorted;
    for (Variable& variable : all) {
        sorted.resize(entries.size());
        for (std::size_t i = 0; i < entries.size(); ++i) sorted[i] = variable.values[entries[i].row];
        sorted.swap(variable.values);
    }
}

void Variables::apply(const TermSettings& settings) {
    const std::vector<std::string> factors = named_factors(settings);
    for (Variable& variable : all) {
        if (!variable.factor && std::ranges::count(factors, variable.name) > 0) variable = variable.as_factor();
        if (std::ranges::any_of(variable.values, [](double value) { return std::abs(value) > 1e100; }))
            throw InputError("the column \"{}\" has a value beyond 1e100. Correct it, or empty it.", variable.name);
    }
}

Term::Term(const Variable& of, const TermSettings& settings, const PatientRows& rows, std::span<const double> weights)
    : variable(&of) {
    if (!of.factor) return;
    Reals totals(of.levels.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
        totals[static_cast<std::size_t>(of.values[rows[i]])] += weights.empty() ? 1 : weights[i];
    for (std::size_t level = 0; level < totals.size(); ++level) {
        if (totals[level] > 0) levels.push_back(level);
    }
    if (levels.empty()) return;
    reference = of.name == "cluster" ? levels.front() : std::ranges::max_element(totals) - totals.begin();
    for (const auto& [column, level] : references(settings)) {
        if (column != of.name) continue;
        reference = std::ranges::find(of.levels, level) - of.levels.begin();
        if (reference == totals.size() || totals[reference] == 0) {
            throw InputError("no patient in the model has {}={}. Choose another level for --reference.{}", column,
                             level, reference == totals.size() ? suggestion(level, of.levels) : "");
        }
    }
    std::erase(levels, reference);
}

std::string Term::level_name(std::size_t level) const {
    return variable->name + "=" + variable->levels[level];
}

std::string Term::name(std::size_t column) const {
    return levels.empty() ? variable->name : level_name(levels[column]);
}

void Term::fill(std::size_t column, const PatientRows& rows, Reals& values) const {
    values.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = variable->values[rows[i]];
    if (levels.empty()) return;
    const auto level = static_cast<double>(levels[column]);
    for (double& value : values) value = value == level ? 1 : 0;
}

std::vector<Term> make_terms(const Variables& variables, const TermSettings& settings, const PatientRows& rows,
                             std::span<const double> weights) {
    std::vector<Term> terms;
    for (const std::string& name : list_items(settings.terms))
        terms.emplace_back(variables[name], settings, rows, weights);
    if (total_width(terms) > max_coefficients) {
        const Term& widest = *std::ranges::max_element(terms, {}, &Term::width);
        throw InputError(
            "the terms make {} coefficients, {} of them for \"{}\", and the limit is {}. Merge levels or drop terms.",
            total_width(terms), widest.width(), widest.variable->name, max_coefficients);
    }
    return terms;
}

std::size_t total_width(std::span<const Term> terms) {
    std::size_t width = 0;
    for (const Term& term : terms) width += term.width();
    return width;
}

std::string status_note(Estimability status) {
    return status == Estimability::finite ? "" : status == Estimability::collinear ? "collinear" : "separation";
}

std::string ratio_text(const Fit& fit, std::size_t index) {
    if (fit.status[index] != Estimability::finite) return status_note(fit.status[index]);
    const Effect effect = fit.effect(index);
    if (effect.lower < 0.01 || effect.upper > 1000)
        return fmt::format("{:.3g} ({:.3g} to {:.3g})", effect.ratio, effect.lower, effect.upper);
    // Enough decimals to tell the limits apart.
    const int decimals =
        static_cast<int>(std::clamp(std::ceil(-std::log10((effect.upper - effect.lower) / 4)), 2., 8.));
    return fmt::format("{0:.{3}f} ({1:.{3}f} to {2:.{3}f})", effect.ratio, effect.lower, effect.upper, decimals);
}

std::string p_text(double p) {
    return std::isnan(p) ? "not testable" : p < 0.001 ? "p < 0.001" : fmt::format("p = {:.3f}", p);
}

std::vector<std::string> estimability_warnings(const Table& table, std::string_view ratio) {
    constexpr std::size_t most_named_rows = 100;
    const auto named = [&](Estimability status) {
        Texts names;
        for (std::size_t row = 0; row < table.rows(); ++row) {
            // This goes to the log, and the levels of a mistaken term can be ids.
            std::string name = table.column("term").text(row);
            if (table.rows() > most_named_rows || could_be_id(name)) name.resize(std::min(name.find('='), name.size()));
            if (table.column("note").text(row) == status_note(status) && std::ranges::count(names, name) == 0)
                names.push_back(std::move(name));
        }
        return fmt::format("{}", fmt::join(names, ", "));
    };
    std::vector<std::string> warnings;
    if (const std::string names = named(Estimability::collinear); !names.empty()) {
        warnings.push_back(fmt::format(
            "Collinear, so left out: {}. Each is constant, or follows from the terms before it or from strata.",
            names));
    }
    if (const std::string names = named(Estimability::separated); !names.empty()) {
        warnings.push_back(
            fmt::format("Separation, so no finite {}: {}. A level has no events, or a term predicts them perfectly; "
                        "merge rare levels or drop the term.",
                        ratio, names));
    }
    return warnings;
}

}  // namespace pathmine
