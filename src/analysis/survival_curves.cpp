#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/survival_parts.hpp"
#include "analysis/survival_sharing.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/stats/curves.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_default_groups = 12;
constexpr double plot_resolution = 1000;

/// Whether a column has at most so many distinct values.
bool has_few_values(const Variable& variable, std::size_t most) {
    Reals seen;
    for (const double value : variable.values) {
        if (!std::isnan(value) && std::ranges::find(seen, value) == seen.end()) seen.push_back(value);
        if (seen.size() > most) return false;
    }
    return true;
}

std::string default_grouping(const Variables& variables, const SurvivalSettings& settings) {
    const std::vector<std::string> terms = list_items(settings.model.terms);
    if (std::ranges::count(terms, "cluster") > 0 && has_few_values(variables["cluster"], max_groups)) return "cluster";
    for (const std::string& name : list_items(settings.strata)) {
        if (has_few_values(variables[name], most_default_groups)) return name;
    }
    for (const std::string& name : terms) {
        if (has_few_values(variables[name], variables[name].factor ? most_default_groups : 2)) return name;
    }
    return "";
}

/// What tells the two kinds of curve apart.
struct CurveKind {
    const char* table;
    const char* estimate;
    double start;
    const char* title;
    const char* y_title;
};
constexpr CurveKind survival_kind{"km", "survival", 1, "Kaplan-Meier curves", "Free of the outcome"};
constexpr CurveKind incidence_kind{"incidence", "incidence", 0, "Cumulative incidence", "Risk of the outcome"};

Table curve_table(std::string name, const CurveKind& kind, bool saved) {
    // Each step is the time of some patient's event.
    return {std::move(name),
            {{"group", Role::label, Texts{}},
             {"time", Role::patient, Reals{}},
             {"at_risk", Role::count, Reals{}},
             {kind.estimate, Role::derived, Reals{}},
             {"lower", Role::derived, Reals{}},
             {"upper", Role::derived, Reals{}},
             {"events", Role::count, Reals{}}},
            saved};
}

void add_point(Table& table, const std::string& group, const CurvePoint& point) {
    add_row(table, group, point.time, point.at_risk, point.estimate, point.lower, point.upper, point.events);
}

/// The curve at any time.
CurvePoint point_at(const Curve& curve, double time, const CurveKind& kind) {
    const auto after = std::ranges::upper_bound(curve, time, {}, &CurvePoint::time);
    CurvePoint point = after == curve.begin() ? CurvePoint{0, 0, 0, kind.start, kind.start, kind.start} : *(after - 1);
    point.time = time;
    return point;
}

/// The curve from 0 to the end of follow-up, with no more steps than can be seen.
void add_to_plot(Table& plot, const std::string& group, const Curve& curve, double end, const CurveKind& kind) {
    CurvePoint drawn = point_at({}, 0, kind);
    add_point(plot, group, drawn);
    const double height = curve.empty() ? 0 : std::abs(curve.back().estimate - kind.start);
    for (const CurvePoint& point : curve) {
        if (std::abs(point.estimate - drawn.estimate) * plot_resolution >= height)
            add_point(plot, group, drawn = point);
    }
    add_point(plot, group, point_at(curve, end, kind));
}

/// The first time at which a column of the curve is at most a half; the middle of a stretch that is exactly a half.
double median_time(const Curve& curve, double CurvePoint::*column) {
    constexpr double rounding = 1e-9;
    const auto first = std::ranges::find_if(curve, [&](const CurvePoint& at) { return at.*column < 0.5 + rounding; });
    if (first == curve.end()) return NAN;
    const bool exact = (*first).*column > 0.5 - rounding && first + 1 != curve.end();
    return exact ? (first->time + (first + 1)->time) / 2 : first->time;
}

/// A round interval that cuts the follow-up into at most seven.
double round_interval(double longest) {
    if (!(longest > 1e-100)) return 1;
    const double power = std::pow(10, std::floor(std::log10(longest / 7)));
    for (const double multiple : {1, 2, 5}) {
        if (multiple * power * 7 >= longest) return multiple * power;
    }
    return 10 * power;
}

class CurveReport {
public:
    CurveReport(const FollowUp& patients, std::string time_title)
        : patients_(patients),
          time_title_(std::move(time_title)),
          competing_(count_events(patients, EventKind::competing) > 0) {}

    void add_grouping(const Variable& factor) {
        std::vector<PatientRows> members(factor.levels.size());
        PatientRows known;
        std::vector<std::uint32_t> group;
        for (std::uint32_t row = 0; row < patients_.size(); ++row) {
            if (std::isnan(factor.values[row])) continue;
            known.push_back(row);
            members[group.emplace_back(static_cast<std::uint32_t>(factor.values[row]))].push_back(row);
        }
        const std::string suffix = groupings_++ == 0 ? "" : fmt::format("_{}", groupings_);
        Table km_plot = curve_table("km_plot" + suffix, survival_kind, false);
        Table incidence_plot = curve_table("incidence_plot" + suffix, incidence_kind, false);
        LifeTable km_steps("km_steps" + suffix, EventKind::outcome);
        LifeTable competing_steps("competing_steps" + suffix, EventKind::competing);
        Integers events;
        for (std::size_t level = 0; level < members.size(); ++level) {
            if (members[level].empty()) continue;
            const std::string name = (factor.name.empty() ? "" : factor.name + "=") + factor.levels[level];
            const FollowUp some = patients_.subset(members[level]);
            add_group(name, some, km_plot, incidence_plot);
            const double interval = round_interval(patients_.time.back()) / 10;
            km_steps.add_group(name, some, interval);
            if (competing_) competing_steps.add_group(name, some, interval);
            events.push_back(std::ranges::count(some.event, EventKind::outcome));
            add_row(behind_groups_, factor.name, some.size(), events.back(), std::ssize(some.event) - events.back(),
                    std::ranges::count(some.event, EventKind::competing));
        }
        const std::string& km = shared_curves_.emplace_back(survival_kind.table + suffix);
        add_shared_chart(std::move(km_steps).table(km), survival_kind, factor.name, suffix);
        section_.items.emplace_back(shared_only(
            TableView{.table = "km_steps" + suffix, .title = "The numbers behind these curves", .max_rows = 12}));
        if (competing_) {
            results_.tables.push_back(std::move(competing_steps).table("competing" + suffix));
            add_shared_chart(
                shared_incidence("incidence_steps" + suffix, incidence_kind.table + suffix, km, "competing" + suffix),
                incidence_kind, factor.name, suffix);
        }
        std::string caption = "Bands are 95% limits.";
        if (members.size() > 1) {
            const ChiSquaredTest test = log_rank(patients_.subset(known), group, members.size());
            add_row(log_rank_, factor.name, test.statistic, test.df, test.p());
            behind_tests_.push_back(least_present(events));
            results_.summary.push_back(fmt::format("Log-rank test by {}: {}.", factor.name, p_text(test.p())));
            caption += " " + results_.summary.back();
        }
        if (competing_) add_chart(std::move(incidence_plot), incidence_kind, factor.name, suffix, caption);
        if (competing_) caption += " Competing events are censored, so the fall of these curves overstates the risk.";
        add_chart(std::move(km_plot), survival_kind, factor.name, suffix, caption);
    }

    Results finish() {
        declare_sharing();
        section_.items.emplace_back(TableView{"groups",
                                              "Follow-up by group",
                                              "The median is the time at which the Kaplan-Meier curve reaches a half, "
                                              "with 95% limits; it is empty if it never does.",
                                              {},
                                              max_groups});
        section_.items.emplace_back(TableView{
            "at_risk", "Patients at risk", "Those still followed at each time, and the estimates then.", {}, 100});
        results_.methods.push_back(fmt::format(
            "Time to the outcome was described by Kaplan-Meier curves, with 95% limits on the log scale from {}{}.",
            patients_.sampling ? "the infinitesimal jackknife" : "Greenwood's variance",
            log_rank_.rows() == 0 ? ""
            : patients_.sampling  ? ", and compared by a robust log-rank test"
                                  : ", and compared by the log-rank test"));
        if (competing_) {
            results_.methods.emplace_back(
                "With a competing event, risk was estimated as the Aalen-Johansen cumulative incidence, and hazard "
                "ratios and tests are cause-specific.");
            results_.tables.push_back(std::move(incidence_));
        } else {
            at_risk_.columns.pop_back();
        }
        share_methods(results_);
        for (Table* table : {&km_, &groups_, &at_risk_, &log_rank_}) results_.tables.push_back(std::move(*table));
        results_.sections.push_back(std::move(section_));
        return std::move(results_);
    }

private:
    void add_group(const std::string& name, const FollowUp& group, Table& km_plot, Table& incidence_plot) {
        const Curve survival = kaplan_meier(group);
        const Curve incidence = competing_ ? cumulative_incidence(group) : Curve{};
        for (const CurvePoint& point : survival) add_point(km_, name, point);
        for (const CurvePoint& point : incidence) add_point(incidence_, name, point);
        add_to_plot(km_plot, name, survival, group.time.back(), survival_kind);
        add_to_plot(incidence_plot, name, incidence, group.time.back(), incidence_kind);

        const auto weight_from = [&](double time) {
            const auto first = std::ranges::lower_bound(group.time, time) - group.time.begin();
            return std::accumulate(group.weight.begin() + first, group.weight.end(), 0.0);
        };
        add_row(groups_, name, weight_from(0), count_events(group, EventKind::outcome),
                count_events(group, EventKind::competing),
                std::inner_product(group.time.begin(), group.time.end(), group.weight.begin(), 0.0),
                median_time(survival, &CurvePoint::estimate), median_time(survival, &CurvePoint::lower),
                median_time(survival, &CurvePoint::upper));
        const double interval = round_interval(patients_.time.back());
        for (int step = 0; step * interval <= group.time.back(); ++step) {
            const double time = step * interval;
            const CurvePoint point = point_at(survival, time, survival_kind);
            add_row(at_risk_, name, time, weight_from(time), point.estimate, point.lower, point.upper,
                    point_at(incidence, time, incidence_kind).estimate);
        }
    }

    [[nodiscard]] Chart curve_chart(const Table& plot, const CurveKind& kind, const std::string& by,
                                    const std::string& suffix) const {
        return {.name = kind.table + suffix,
                .title = kind.title + (by.empty() ? "" : " by " + by),
                .mark = Mark::step,
                .table = plot.name,
                .x = "time",
                .y = kind.estimate,
                .colour = by.empty() ? "" : "group",
                .lower = "lower",
                .upper = "upper",
                .x_title = time_title_,
                .y_title = kind.y_title,
                .percent_y = true};
    }

    void add_chart(Table plot, const CurveKind& kind, const std::string& by, const std::string& suffix,
                   const std::string& caption) {
        Chart chart = curve_chart(plot, kind, by, suffix);
        chart.caption = caption;
        section_.items.emplace_back(std::move(chart));
        results_.tables.push_back(std::move(plot));
    }

    void add_shared_chart(Table steps, const CurveKind& kind, const std::string& by, const std::string& suffix) {
        const bool survival = &kind == &survival_kind;
        const bool banded = survival && !patients_.sampling;
        Chart chart = curve_chart(steps, kind, by, suffix);
        chart.title = (survival ? "Survival curves" : kind.title) + (by.empty() ? "" : " by " + by);
        chart.caption = fmt::format(
            "Life-table estimates from rounded counts, at round times with enough events between them.{}{}",
            banded ? " Bands are 95% limits." : "", survival && competing_ ? " Competing events are censored." : "");
        chart.mark = Mark::line;
        if (!banded) chart.lower = chart.upper = "";
        section_.items.emplace_back(shared_only(chart));
        results_.tables.push_back(std::move(steps));
    }

    void declare_sharing() {
        share(groups_, {.patients = "followed",
                        .labels = {"group"},
                        .counts = {{"patients", "followed"},
                                   {"events", "with_event", "followed"},
                                   {"competing", "competed", "without_event"}},
                        .parts = {{"patients", {"by"}}, {"events", {"by"}}, {"competing", {"by"}}},
                        .extra = behind_groups_.columns,
                        .derive = [curves = shared_curves_](Table& groups, const Results& earlier) {
                            add_shared_medians(groups, curves, earlier);
                        }});
        share(log_rank_, {.patients = "events",
                          .plain = {"by", "df"},
                          .statistics = {{{"chi_squared", "p"}}},
                          .extra = {patient_column("events", behind_tests_)}});
        section_.items.emplace_back(
            shared_only(TableView{"groups",
                                  "Follow-up by group",
                                  "The median is read off the life-table curve, so it is approximate.",
                                  {},
                                  max_groups}));
        section_.items.emplace_back(shared_only(TableView{"log_rank", "Log-rank tests"}));
    }

    const FollowUp& patients_;
    std::string time_title_;
    bool competing_;
    std::size_t groupings_ = 0;
    Results results_;
    Section section_{"Time to the outcome"};
    ColumnNames shared_curves_;
    Integers behind_tests_;
    Table behind_groups_{"",
                         {{"by", Role::other, Texts{}},
                          {"followed", Role::count, Integers{}},
                          {"with_event", Role::count, Integers{}},
                          {"without_event", Role::count, Integers{}},
                          {"competed", Role::count, Integers{}}}};
    Table km_ = curve_table("km", survival_kind, true);
    Table incidence_ = curve_table("incidence", incidence_kind, true);
    Table groups_{"groups",
                  {{"group", Role::label, Texts{}},
                   {"patients", Role::count, Reals{}},
                   {"events", Role::count, Reals{}},
                   {"competing", Role::count, Reals{}},
                   {"time_at_risk", Role::derived, Reals{}},
                   {"median", Role::derived, Reals{}},
                   {"lower", Role::derived, Reals{}},
                   {"upper", Role::derived, Reals{}}}};
    Table at_risk_{"at_risk",
                   {{"group", Role::label, Texts{}},
                    {"time", Role::other, Reals{}},
                    {"at_risk", Role::count, Reals{}},
                    {"survival", Role::derived, Reals{}},
                    {"lower", Role::derived, Reals{}},
                    {"upper", Role::derived, Reals{}},
                    {"incidence", Role::derived, Reals{}}}};
    Table log_rank_{"log_rank",
                    {{"by", Role::other, Texts{}},
                     {"chi_squared", Role::other, Reals{}},
                     {"df", Role::other, Integers{}},
                     {"p", Role::other, Reals{}}}};
};

}  // namespace

std::vector<Variable> plan_curves(const Variables& variables, const SurvivalSettings& settings) {
    std::vector<Variable> groupings;
    for (const std::string& name :
         list_items(settings.by.empty() ? default_grouping(variables, settings) : settings.by)) {
        if (!has_few_values(variables[name], max_groups))
            throw InputError("--by {} makes more than {} groups. Cut it into bands first.", name, max_groups);
        if (has_few_values(variables[name], 0))
            throw InputError("the column \"{}\" is empty. Name another in --by.", name);
        groupings.push_back(variables[name].as_factor());
    }
    if (groupings.empty()) groupings.push_back({"", Reals(variables.rows()), true, {"all"}});
    return groupings;
}

Results report_curves(const FollowUp& patients, const std::vector<Variable>& groupings, const std::string& time_title) {
    CurveReport report(patients, time_title);
    for (const Variable& factor : groupings) report.add_grouping(factor);
    return report.finish();
}

}  // namespace pathmine
