#include "pathmine/records/area_rates.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

std::vector<DaySpan> days_at_risk(const People& people, std::size_t person, DaySpan within) {
    within.first = std::max(within.first, people.birth(person).value_or(earliest_day));
    within.last = std::min(within.last, people.death(person).value_or(latest_day));
    std::vector<DaySpan> spans = people.observed(person);
    for (DaySpan& span : spans) span = {std::max(span.first, within.first), std::min(span.last, within.last)};
    std::erase_if(spans, [](DaySpan span) { return span.first > span.last; });
    return spans;
}

/// One area's counts and days at risk, by period.
class AreaTally {
public:
    explicit AreaTally(const AreaRateOptions& options)
        : options_(options), counts_(options.bounds.size() - 1), days_(counts_.size()), joining_(counts_.size()) {}

    /// Returns how many of the person's events fall on days at risk.
    std::size_t add(const Events& events, std::size_t person, std::span<const DaySpan> at_risk) {
        std::size_t used = 0;
        std::size_t period_before = counts_.size();
        for (const DaySpan span : at_risk) {
            add_days(span);
            for (const Event& event : events.of(person, span.first, span.last)) {
                const std::size_t period = period_of(event.day);
                if (options_.counted != Counted::people || period != period_before)
                    counts_[period] += options_.counted == Counted::quantity ? event.quantity : 1;
                period_before = period;
                ++used;
            }
        }
        return used;
    }

    void append_to(AreaRates& rates) const {
        const std::vector<Day>& bounds = options_.bounds;
        const double mean_length = (bounds.back() - bounds.front()) / static_cast<double>(counts_.size());
        std::int64_t throughout = 0;
        for (std::size_t t = 0; t < counts_.size(); ++t) {
            throughout += joining_[t];
            const double length = bounds[t + 1] - bounds[t];
            const double population = static_cast<double>(throughout) + static_cast<double>(days_[t]) / length;
            const double stretch = options_.counted == Counted::people ? 1 : mean_length / length;
            rates.counts.push_back(counts_[t]);
            rates.populations.push_back(population);
            rates.series.values.push_back(population > 0 ? counts_[t] / population * stretch * options_.per : NAN);
        }
    }

private:
    [[nodiscard]] std::size_t period_of(Day day) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(options_.bounds, day) - options_.bounds.begin()) - 1;
    }

    /// Whole periods from the first up to the last, with both ends then put right.
    void add_days(DaySpan span) {
        const std::size_t first = period_of(span.first);
        const std::size_t last = period_of(span.last);
        ++joining_[first];
        --joining_[last];
        days_[first] -= span.first - options_.bounds[first];
        days_[last] += span.last + 1 - options_.bounds[last];
    }

    const AreaRateOptions& options_;
    std::vector<double> counts_;
    std::vector<std::int64_t> days_;
    std::vector<std::int64_t> joining_;
};

}  // namespace

AreaRates rates_by_area(const Events& events, const Events& areas, const People& people,
                        const AreaRateOptions& options) {
    const DaySpan within{options.bounds.front(), options.bounds.back() - 1};
    AreaRates rates;
    std::map<std::string_view, AreaTally, decltype(&label_less)> tallies(label_less);
    for (std::size_t person = 0; person + 1 < areas.starts.size(); ++person) {
        rates.records_left_out += events.of(person, within.first, within.last).size();
        const std::string_view area = value_of(areas, person);
        if (area.empty()) {
            ++rates.people_without_area;
            continue;
        }
        AreaTally& tally = tallies.try_emplace(area, options).first->second;
        rates.records_left_out -= tally.add(events, person, days_at_risk(people, person, within));
    }
    for (std::size_t t = 0; t + 1 < options.bounds.size(); ++t) {
        rates.series.periods.push_back(format_day(options.bounds[t]));
        rates.series.times.push_back(static_cast<double>(t + 1));
    }
    for (const auto& [area, tally] : tallies) {
        rates.series.ids.emplace_back(area);
        tally.append_to(rates);
    }
    return rates;
}

}  // namespace pathmine
