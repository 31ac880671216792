#include "output/protect_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>
#include <unordered_map>

#include "output/plot.hpp"

namespace pathmine::output {
namespace {

/// A table with the extra columns of its declaration.
class Source {
public:
    explicit Source(const Table& table) : table_(&table) {
        for (const Column& column : table.sharing->extra) {
            if (column.size() != 1 || table.rows() == 1) continue;
            Column& repeated = repeated_[column.name] = column;
            std::visit([&](auto& values) { values.resize(table.rows(), std::decay_t<decltype(values[0])>(values[0])); },
                       repeated.values);
        }
    }

    [[nodiscard]] const Column& operator[](const std::string& name) const {
        if (const auto found = repeated_.find(name); found != repeated_.end()) return found->second;
        const std::vector<Column>& extra = table_->sharing->extra;
        const auto found = std::ranges::find(extra, name, &Column::name);
        const Column& column = found != extra.end() ? *found : table_->column(name);
        if (column.size() != table_->rows() || column.role == Role::patient || column.role == Role::undeclared)
            throw std::logic_error(fmt::format("column {} of table {} cannot be shared", name, table_->name));
        return column;
    }

    [[nodiscard]] const Column& either(const std::string& name, const std::string& otherwise) const {
        return (*this)[name.empty() ? otherwise : name];
    }

    /// The patients behind a count.
    [[nodiscard]] const Column& behind(const std::string& count) const {
        const std::vector<SharedCount>& counts = table_->sharing->counts;
        const auto found = std::ranges::find(counts, count, &SharedCount::column);
        return either(found == counts.end() ? "" : found->patients, count);
    }

    [[nodiscard]] Rows all_rows() const {
        Rows rows(table_->rows());
        std::iota(rows.begin(), rows.end(), 0);
        return rows;
    }

    /// The places in `rows` of those that agree in the columns, in order of first appearance.
    [[nodiscard]] std::vector<Rows> groups(const Rows& rows, const ColumnNames& within) const {
        std::vector<std::uint64_t> keys(rows.size());
        for (const std::string& name : within) {
            const Levels levels(&(*this)[name]);
            for (std::size_t i = 0; i < rows.size(); ++i) keys[i] = keys[i] * levels.size() + levels.of(rows[i]);
        }
        std::unordered_map<std::uint64_t, std::size_t> numbers;
        std::vector<Rows> found;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const auto [entry, added] = numbers.try_emplace(keys[i], found.size());
            if (added) found.emplace_back();
            found[entry->second].push_back(i);
        }
        return found;
    }

private:
    const Table* table_;
    std::map<std::string, Column> repeated_;
};

/// Whole units at least, so that a year keeps its meaning.
double few_digits(double value, int digits) {
    if (!std::isfinite(value)) return value;
    if (std::abs(value) >= std::pow(10, digits - 1)) return std::round(value);
    return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

class Protector {
public:
    Protector(const Table& table, const CellRule& rule)
        : table_(&table), sharing_(table.sharing.get()), rule_(&rule), source_(table), rows_(source_.all_rows()) {}

    Table run() && {
        const Column& patients = source_[sharing_->patients];
        std::erase_if(rows_, [&](std::size_t row) { return !rule_->enough(patients.number(row)); });
        if (!sharing_->named_by.empty() && !sharing_->keep_unnamed) drop_rare_labels();
        const Texts step_names = join_small_steps();

        for (const std::string& name : sharing_->plain) take(name);
        if (!sharing_->steps.name.empty()) take(sharing_->steps.name).values = step_names;
        for (const std::string& name : sharing_->labels) add_label(name);
        for (const SharedCount& count : sharing_->counts) add_count(count);
        for (const SharedParts& parts : sharing_->parts) close_gaps(parts);
        for (const SharedStatistics& statistics : sharing_->statistics) add_statistics(statistics);
        return assemble();
    }

private:
    [[nodiscard]] const Column& naming() const { return source_.either(sharing_->named_by, sharing_->patients); }

    void drop_rare_labels() {
        const Column& patients = naming();
        std::vector<bool> rare(table_->rows());
        for (const std::string& name : sharing_->labels) {
            const Levels levels(&source_[name]);
            std::vector<bool> named(levels.size());
            for (const std::size_t row : rows_) {
                if (rule_->enough(patients.number(row))) named[levels.of(row)] = true;
            }
            for (const std::size_t row : rows_) rare[row] = rare[row] || !named[levels.of(row)];
        }
        std::erase_if(rows_, [&](std::size_t row) { return rare[row]; });
    }

    enum class Gap : std::uint8_t { none, small, enough };

    /// Between two rows: in patients, and as the rounded counts would show it.
    [[nodiscard]] Gap gap(std::size_t a, std::size_t b) const {
        Gap found = Gap::none;
        for (const std::string& name : sharing_->steps.counts) {
            const double patients = std::abs(source_.behind(name).number(a) - source_.behind(name).number(b));
            if (patients == 0) continue;
            const double shown = rule_->round(source_[name].number(a)) - rule_->round(source_[name].number(b));
            if (!rule_->enough(patients) || !rule_->enough(std::abs(shown))) return Gap::small;
            found = Gap::enough;
        }
        return found;
    }

    /// Of the step that ends at `rows[last]`. A criterion that few patients met may be a rare code, so it has no name.
    [[nodiscard]] std::string step_name(const Rows& rows, std::size_t first, std::size_t last) const {
        const Column& names = source_[sharing_->steps.name];
        if (first == last) return names.text(rows[last]);
        Texts known;
        for (std::size_t i = first; i <= last; ++i) {
            if (i == 0 || gap(rows[i - 1], rows[i]) != Gap::small) known.push_back(names.text(rows[i]));
        }
        return known.empty() ? "Other criteria" : fmt::format("{}; and other criteria", fmt::join(known, "; "));
    }

    /// Returns the names of the steps that remain.
    Texts join_small_steps() {
        const SharedSteps& steps = sharing_->steps;
        if (steps.counts.empty()) return {};
        Rows all_kept;
        Texts names;
        for (Rows rows : source_.groups(rows_, steps.within)) {
            for (std::size_t& row : rows) row = rows_[row];
            Rows kept = {0};
            for (std::size_t i = 1; i + 1 < rows.size(); ++i) {
                const Gap found = gap(rows[kept.back()], rows[i]);
                if (found == Gap::enough || (found == Gap::none && !steps.name.empty())) kept.push_back(i);
            }
            // The last row is the one that other tables show too, so those that are too near it give way.
            while (!kept.empty() && gap(rows[kept.back()], rows.back()) == Gap::small) kept.pop_back();
            if (rows.size() > 1) kept.push_back(rows.size() - 1);
            for (std::size_t k = 0; k < kept.size(); ++k) {
                all_kept.push_back(rows[kept[k]]);
                if (!steps.name.empty()) names.push_back(step_name(rows, k == 0 ? 0 : kept[k - 1] + 1, kept[k]));
            }
        }
        rows_ = std::move(all_kept);
        return names;
    }

    Column& take(const std::string& name) {
        const Column& column = source_[name];
        if (column.role == Role::count)
            throw std::logic_error(fmt::format("column {} of table {} needs rounding", name, table_->name));
        Column& taken = made_[name] = {name, column.role, {}};
        std::visit(
            [&]<class Values>(const Values& values) {
                Values& some = taken.values.emplace<Values>();
                some.reserve(rows_.size());
                for (const std::size_t row : rows_) some.push_back(values[row]);
            },
            column.values);
        return taken;
    }

    void add_label(const std::string& name) {
        auto& labels = std::get<Texts>(take(name).values);
        if (!sharing_->keep_unnamed) return;
        const Column& patients = naming();
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            if (!rule_->enough(patients.number(rows_[i]))) labels[i] = withheld_label;
        }
    }

    void add_count(const SharedCount& count) {
        const Column& values = source_[count.column];
        const Column& patients = source_.behind(count.column);
        const Column& whole = count.out_of.empty() ? patients : source_[count.out_of];
        Reals shown;
        shown.reserve(rows_.size());
        for (const std::size_t row : rows_) {
            const double some = patients.number(row);
            const bool suppressed =
                rule_->small(values.number(row)) || rule_->small(some) || rule_->small(whole.number(row) - some);
            shown.push_back(suppressed ? NAN : rule_->round(values.number(row)));
        }
        made_[count.column] = {count.column, Role::count, std::move(shown)};
    }

    Reals& counts(const std::string& name) { return std::get<Reals>(made_.at(name).values); }

    /// A total becomes the sum of its shown parts, so that shares add up to 1 and no small rest invites subtraction.
    /// But a suppressed rest that is a twentieth of the whole stays in it, or the shown shares would mislead.
    void close_gaps(const SharedParts& parts) {
        if (parts.total.empty()) return;
        const Reals& shown = counts(parts.count);
        Reals& totals = counts(parts.total);
        const Column& exact_parts = source_[parts.count];
        const Column& exact_totals = source_[parts.total];
        for (const Rows& places : source_.groups(rows_, parts.within)) {
            double sum = 0;
            double exact_sum = 0;
            for (const std::size_t i : places) {
                if (std::isnan(shown[i])) continue;
                sum += shown[i];
                exact_sum += exact_parts.number(rows_[i]);
            }
            const bool complete = exact_sum >= exact_totals.number(rows_[places.front()]) * (1 - 1e-12);
            for (const std::size_t i : places) {
                const double rest = totals[i] - sum;
                if (!std::isnan(rest) && (complete || (!rule_->enough(rest) && 20 * rest <= totals[i])))
                    totals[i] = sum;
            }
        }
    }

    void add_statistics(const SharedStatistics& statistics) {
        if (statistics.named_by && !rule_->enough(static_cast<double>(*statistics.named_by))) return;
        const Column& patients = source_.either(statistics.patients, sharing_->patients);
        for (const std::string& name : statistics.columns) {
            Column& column = take(name);
            column.role = Role::other;
            for (std::size_t i = 0; i < rows_.size(); ++i) {
                const bool enough = rule_->enough(patients.number(rows_[i]));
                if (auto* texts = std::get_if<Texts>(&column.values)) {
                    if (!enough) (*texts)[i] = "\u2013";
                } else {
                    double& value = std::get<Reals>(column.values)[i];
                    value = enough ? few_digits(value, statistics.digits) : NAN;
                }
            }
        }
    }

    void add_ratio(const Column& ratio) {
        if (!made_.contains(ratio.numerator) || !made_.contains(ratio.denominator)) return;
        Reals values = counts(ratio.numerator);
        const Reals& wholes = counts(ratio.denominator);
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = wholes[i] > 0 ? values[i] / wholes[i] : NAN;
        made_[ratio.name] = {ratio.name, Role::derived, std::move(values), ratio.numerator, ratio.denominator};
    }

    /// In the order of the full table.
    Table assemble() {
        Table shown{table_->name, {}, table_->saved, table_->sharing};
        for (const Column& column : table_->columns) add_ratio(column);
        for (const auto* columns : {&table_->columns, &sharing_->extra}) {
            for (const Column& column : *columns) {
                if (auto made = made_.extract(column.name)) shown.columns.push_back(std::move(made.mapped()));
            }
        }
        return shown;
    }

    const Table* table_;
    const Sharing* sharing_;
    const CellRule* rule_;
    Source source_;
    Rows rows_;  // Those that are still shown.
    std::map<std::string, Column> made_;
};

}  // namespace

void guard_parts(const Table& table, CellRule& rule) {
    if (table.sharing->parts.empty()) return;
    const Source source(table);
    for (const SharedParts& parts : table.sharing->parts) {
        const Column& counts = source[parts.count];
        Reals values;
        for (const Rows& rows : source.groups(source.all_rows(), parts.within)) {
            values.clear();
            for (const std::size_t row : rows) values.push_back(counts.number(row));
            rule.guard(parts.total.empty() ? std::accumulate(values.begin(), values.end(), 0.0)
                                           : source[parts.total].number(rows.front()),
                       values);
        }
    }
}

Table protect_table(const Table& table, const CellRule& rule) {
    if (table.sharing->patients.empty()) return {table.name, {}, table.saved, table.sharing};
    return Protector(table, rule).run();
}

}  // namespace pathmine::output
