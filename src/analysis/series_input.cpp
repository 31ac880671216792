#include "pathmine/analysis/series_input.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "analysis/period_times.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// A cell's value, or its rate if there is a column of populations.
double read_value(TableReader& reader, std::size_t column, std::optional<std::size_t> population_column, double per) {
    double value = reader.number(column).value_or(missing);
    if (population_column) {
        const double population = reader.number(*population_column).value_or(missing);
        if (population < 0 || (population == 0 && std::abs(value) > 0))
            reader.fail(*population_column, "a count needs a population above 0. Correct it, or leave the cell empty.");
        value = value / population * per;
    }
    if (std::abs(value) > 1e100) reader.fail(column, "the value is beyond 1e100. If it is missing, leave it empty.");
    return value + 0.0;  // No negative zero.
}

void check_periods(std::size_t periods, const std::filesystem::path& file) {
    if (periods <= max_series_periods) return;
    throw InputError("{} has more than {} periods, which is the limit. Use longer periods.", file.string(),
                     format_count(max_series_periods));
}

bool is_rising(const std::vector<double>& times) {
    return std::ranges::adjacent_find(times, std::greater_equal{}) == times.end();
}

/// Puts the periods in the order of their times.
void sort_periods(Series& series) {
    if (is_rising(series.times)) return;
    const Series unsorted = series;
    std::vector<std::size_t> order(series.times.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t t) { return unsorted.times[t]; });
    for (std::size_t t = 0; t < order.size(); ++t) {
        series.times[t] = unsorted.times[order[t]];
        series.periods[t] = unsorted.periods[order[t]];
        for (std::size_t area = 0; area < series.size(); ++area)
            series.values[area * order.size() + t] = unsorted[area][order[t]];
        if (t > 0 && series.times[t] == series.times[t - 1]) {
            throw InputError(
                "the periods \"{}\" and \"{}\" stand for the same time. Name each period once, in one way.",
                series.periods[t - 1], series.periods[t]);
        }
    }
}

/// A column such as "population" or "total" among the years would pass for one more period.
void refuse_stray_column(std::span<const std::string> names, const std::string& date_format) {
    const auto is_like_middle = [&](const std::string& name) {
        return period_times(std::array{name, names[names.size() / 2]}, date_format).has_value();
    };
    std::vector<std::string> alike;
    std::ranges::copy_if(names, std::back_inserter(alike), is_like_middle);
    if (alike.size() == names.size() || 2 * alike.size() <= names.size()) return;
    throw InputError("the column \"{}\" does not look like a period. Name the periods, as in --columns {}:{}.",
                     *std::ranges::find_if_not(names, is_like_middle), alike.front(), alike.back());
}

std::vector<double> wide_times(const std::vector<std::string>& names, const SeriesInput& input,
                               const std::string& date_format) {
    if (!input.times.empty()) {
        const auto times = period_times(split(input.times, ','), date_format);
        if (!times || times->size() != names.size())
            throw InputError("--times needs {} numbers or dates, one for each period, with commas between.",
                             names.size());
        return *times;
    }
    if (const auto times = period_times(names, date_format)) {
        // Numbers that start again, such as weeks 51, 52, 1, 2, are only names.
        const bool restarts = std::ranges::max(*times) <= 366 && !is_rising(*times) &&
                              !is_rising({times->rbegin(), times->rend()}) && !std::ranges::is_sorted(names);
        if (!restarts) return *times;
    } else if (input.table.columns.empty()) {
        refuse_stray_column(names, date_format);
    }
    std::vector<double> even(names.size());
    std::iota(even.begin(), even.end(), 1.0);
    return even;
}

std::vector<std::size_t> population_columns(const TableReader& reader, const SeriesInput& input) {
    return input.population.empty() ? std::vector<std::size_t>{} : reader.columns(input.population, "--population");
}

Series read_wide(const SeriesInput& input, const ReadOptions& options) {
    Series series;
    for (const auto& file : input.table.files) {
        TableReader reader(file, options);
        const std::vector<std::size_t> populations = population_columns(reader, input);
        const WideLayout layout(reader, input.table, populations);
        check_periods(layout.values.size(), file);
        if (populations.size() > 1 && populations.size() != layout.values.size()) {
            throw InputError("--population names {} columns. Name one, or one for each of the {} periods.",
                             populations.size(), layout.values.size());
        }
        if (series.periods.empty()) {
            series.periods = layout.names;
            series.times = wide_times(layout.names, input, options.date_format);
        } else if (!std::ranges::equal(series.periods, layout.names, {}, lower_case, lower_case)) {
            throw InputError("the periods of {} differ from the first file's. Name the common ones with --columns.",
                             file.string());
        }
        while (reader.next()) {
            series.ids.push_back(layout.id_of(reader));
            for (std::size_t t = 0; t < layout.values.size(); ++t) {
                const auto population =
                    populations.empty() ? std::nullopt : std::optional(populations[t % populations.size()]);
                series.values.push_back(read_value(reader, layout.values[t], population, input.per));
            }
        }
    }
    return series;
}

/// Gathers the rows of long tables. Areas and periods are numbered as they first appear.
class LongRows {
public:
    explicit LongRows(const SeriesInput& input) : input_(input) {}

    void read(const std::filesystem::path& file, const ReadOptions& options) {
        TableReader reader(file, options);
        const std::size_t time = reader.column(input_.time, "--time");
        std::optional<std::size_t> population;
        if (!input_.population.empty()) population = reader.column(input_.population, "--population");
        if (!input_.value.empty()) static_cast<void>(reader.column(input_.value, "--value"));
        const WideLayout layout(reader, {{}, input_.table.id, input_.value}, {time, population.value_or(time)});
        if (layout.values.size() > 1)
            throw InputError("{} has several columns that could hold the values. Name one with --value.",
                             file.string());
        if (std::ranges::count(layout.ids, time) > 0)
            throw InputError("the column \"{}\" is both the id and the time. Name the areas with --id.", input_.time);
        while (reader.next()) {
            if (is_missing(reader.cells()[time]))
                reader.fail(time, "the period is missing. Fill it in, or remove the row.");
            const std::size_t period = number(period_of_, series_.periods, std::string(reader.cells()[time]));
            check_periods(period + 1, file);
            const std::size_t area = number(area_of_, series_.ids, layout.id_of(reader));
            rows_.resize(series_.size());
            std::vector<double>& row = rows_[area];
            row.resize(std::max(row.size(), period + 1), absent);
            if (row[period] != absent) {
                reader.fail(time,
                            "this area already has a row for this period. Add such rows up, or name all the columns "
                            "that tell areas apart with --id.");
            }
            row[period] = read_value(reader, layout.values.front(), population, input_.per);
        }
    }

    Series finish(const std::string& date_format) {
        if (rows_.empty()) return {};
        auto times = period_times(series_.periods, date_format);
        if (!times) {
            throw InputError(
                "the periods in the column \"{}\" cannot be put in order. Write all as numbers, as dates, or as in "
                "2015-Q1 or 2015-W07; for dates such as 01/02/2015, set --date-format.",
                input_.time);
        }
        series_.times = std::move(*times);
        for (std::vector<double>& row : rows_) {
            row.resize(series_.times.size(), absent);
            std::ranges::replace(row, absent, input_.absent == Absent::zero ? 0.0 : missing);
            series_.values.insert(series_.values.end(), row.begin(), row.end());
        }
        return std::move(series_);
    }

private:
    using Numbers = std::unordered_map<std::string, std::size_t>;
    static constexpr double absent = std::numeric_limits<double>::infinity();

    static std::size_t number(Numbers& numbers, std::vector<std::string>& names, const std::string& name) {
        const auto [entry, is_new] = numbers.try_emplace(name, names.size());
        if (is_new) names.push_back(name);
        return entry->second;
    }

    const SeriesInput& input_;
    Series series_;
    Numbers area_of_;
    Numbers period_of_;
    std::vector<std::vector<double>> rows_;
};

Series read_long(const SeriesInput& input, const ReadOptions& options) {
    LongRows rows(input);
    for (const auto& file : input.table.files) rows.read(file, options);
    return rows.finish(options.date_format);
}

void check_layout(const SeriesInput& input) {
    if (input.time.empty() && (!input.value.empty() || input.absent == Absent::zero))
        throw InputError("--value and --absent describe a long table. Name its column of periods with --time.");
    if (!input.time.empty() && (!input.table.columns.empty() || !input.times.empty()))
        throw InputError("--columns and --times describe a wide table, and --time a long one. Keep one kind.");
}

}  // namespace

void declare(Settings& settings, SeriesInput& input) {
    declare(settings, input.table);
    settings.add("times", input.times, "The periods' times, as a comma list (default: from the columns' names)");
    settings.add("time", input.time, "Column of the period, in a long table with a row for each area and period");
    settings.add("value", input.value, "Column of the value, in a long table (default: the one that is left)");
    settings.add_choice("absent", input.absent, {"missing", "zero"}, "What a period with no row in a long table is");
    settings.add("date-format", input.date_format, "Spelling of periods that are dates, such as %d/%m/%Y");
    settings.add("population", input.population, "Column of populations, or one for each period; values become rates");
    settings.add("per", input.per, "Rates are per so many people", {1e-9, 1e12});
}

Series read_series(const SeriesInput& input, Context& context) {
    check_layout(input);
    const Phase phase = context.executor.phase("read");
    context.inputs.insert(context.inputs.end(), input.table.files.begin(), input.table.files.end());
    ReadOptions options = context.run.reading;
    options.date_format = input.date_format;
    return context.executor.from_coordinator([&] {
        Series series = input.time.empty() ? read_wide(input, options) : read_long(input, options);
        if (series.ids.empty())
            throw InputError("{} has no rows below its header. Give a row for each area.",
                             input.table.files[0].string());
        sort_periods(series);
        return series;
    });
}

}  // namespace pathmine
