// Rates by area and period from the records of everyone, passed to the search for trends.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "analysis/study/section.hpp"
#include "pathmine/analysis/trends.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/area_rates.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

/// A day that the month lacks becomes its last.
Day add_months(Day day, int months) {
    using namespace std::chrono;
    const year_month_day date = year_month_day(sys_days(days(day))) + std::chrono::months(months);
    const sys_days valid = date.ok() ? sys_days(date) : sys_days(date.year() / date.month() / last);
    return static_cast<Day>(valid.time_since_epoch().count());
}

/// The whole periods from `from` to `to`.
std::vector<Day> read_bounds(const Keys& keys) {
    const Day from = keys["from"].required("the first day of the first period, as in 2015-01-01").date(0);
    const Day to = keys["to"].required("the last day of the last period, as in 2019-12-31").date(0);
    if (keys["period"] && keys["period_days"]) keys["period"].fail("set either `period` or `period_days`, not both.");
    constexpr std::array months_in = {0, 1, 3, 12};
    const int months = months_in.at(keys["period"].choice<std::size_t>({"week", "month", "quarter", "year"}));
    const Day days = keys["period_days"].whole(7, {1, 1e6});
    std::vector<Day> bounds;
    for (Day day = from; day <= to + 1 && bounds.size() <= max_series_periods + 1;) {
        bounds.push_back(day);
        day = months == 0 ? day + days : add_months(from, months * static_cast<int>(bounds.size()));
    }
    if (bounds.size() <= least_series_periods || bounds.size() > max_series_periods + 1) {
        keys["to"].fail(fmt::format("a trend needs {} to {} whole periods. Change `from`, `to` or `period`.",
                                    least_series_periods, format_count(max_series_periods)));
    }
    return bounds;
}

Table rate_table(const AreaRates& rates) {
    const Series& series = rates.series;
    // Many records may be one patient's, so no least count would make these safe to share.
    Table table{"rates",
                {{"id", Role::patient, Texts{}},
                 {"period", Role::other, Texts{}},
                 {"count", Role::patient, Reals{}},
                 {"population", Role::patient, Reals{}},
                 {"rate", Role::patient, Reals{}}}};
    for (std::size_t at = 0; at < series.values.size(); ++at) {
        add_row(table, series.ids[at / series.periods.size()], series.periods[at % series.periods.size()],
                rates.counts[at], rates.populations[at], series.values[at]);
    }
    return table;
}

/// Periods in which people were observed and no area has a record, as when the extract does not cover them.
std::size_t count_empty_periods(const AreaRates& rates) {
    const std::size_t periods = rates.series.periods.size();
    std::vector<double> counts(periods);
    std::vector<double> populations(periods);
    for (std::size_t at = 0; at < rates.counts.size(); ++at) {
        counts[at % periods] += rates.counts[at];
        populations[at % periods] += rates.populations[at];
    }
    std::size_t empty = 0;
    for (std::size_t t = 0; t < periods; ++t) empty += counts[t] == 0 && populations[t] > 0 ? 1 : 0;
    return empty;
}

class TrendsSection : public StudySection {
public:
    TrendsSection(const Keys& keys, StudyPlan& plan) : keys_(keys), settings_(read_settings<TrendSettings>(keys)) {
        Selection selection = plan.sources.select(keys, Take::row);
        selection.everyone = true;
        events_ = plan.need(selection, "trends");
        plan.need_everyone(keys);
        const Keys area = keys["area"].required("the column of the people table that holds each person's area");
        areas_ = plan.need_person_column(area.text(), area);
        options_ = {read_bounds(keys), keys["count"].choice<Counted>({"records", "people", "quantity"}),
                    keys["per"].number(options_.per, {1e-9, 1e12})};
        if (options_.counted == Counted::quantity && selection.quantity.empty())
            keys["count"].fail("this needs a column of quantities. Set `quantity` here, or in the records' table.");
    }

    [[nodiscard]] bool runs_dry() const override { return true; }

    Results run(Study& study, Context& context) override {
        const Phase phase = context.executor.phase("rates by area");
        const AreaRates rates = rates_by_area(study.events(events_), study.events(areas_), study.people, options_);
        if (std::ranges::none_of(rates.counts, [](double count) { return count > 0; })) {
            keys_.fail(
                "no record of an observed person with an area falls in the periods. Check the codes, `from`, `to` and "
                "`area`, and that ids are written alike in all tables.");
        }
        Results results = find_trends(rates.series, settings_, context);
        if (!context.run.dry_run && context.executor.is_coordinator()) describe(rates, results);
        return results;
    }

private:
    void describe(const AreaRates& rates, Results& results) const {
        constexpr std::array counted = {"number of records", "number of people with a record", "total quantity"};
        results.methods.insert(
            results.methods.begin(),
            fmt::format("For each area and each of {} periods from {} to {}, the {} was taken per {} people alive and "
                        "observed.",
                        rates.series.periods.size(), format_day(options_.bounds.front()),
                        format_day(options_.bounds.back() - 1), counted.at(static_cast<std::size_t>(options_.counted)),
                        options_.per));
        results.shareable_methods.push_back(results.methods.front());
        if (rates.people_without_area + rates.records_left_out > 0) {
            results.summary.push_back(fmt::format(
                "The rates leave out {} people with no area, and {} records of theirs or of unobserved days.",
                format_count(rates.people_without_area), format_count(rates.records_left_out)));
        }
        if (const std::size_t empty = count_empty_periods(rates); empty > 0) {
            results.summary.push_back(
                fmt::format("{} periods have no record in any area. If the records do not cover them, they make false "
                            "trends: narrow "
                            "`from` and `to`.",
                            empty));
            auto& items = results.sections.front().items;
            items.insert(items.begin(), Paragraph{results.summary.back(), true});
        }
        results.tables.push_back(rate_table(rates));
    }

    Keys keys_;
    TrendSettings settings_;
    AreaRateOptions options_;
    Need events_ = 0;
    Need areas_ = 0;
};

}  // namespace

std::unique_ptr<StudySection> trends_section(const Keys& keys, StudyPlan& plan) {
    return std::make_unique<TrendsSection>(keys, plan);
}

}  // namespace pathmine
