#include "pathmine/records/follow_up.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pathmine {
namespace {

Day first_from(std::span<const Events* const> lists, std::uint32_t person, Day from) {
    Day first = latest_day;
    for (const Events* events : lists) {
        const std::span<const Event> later = events->of(person, from, latest_day);
        if (!later.empty()) first = std::min(first, later.front().day);
    }
    return first;
}

}  // namespace

LandmarkFollowUp follow_patients(std::span<const Patient> patients, const People& people,
                                 const FollowUpOptions& options) {
    LandmarkFollowUp result;
    std::uint64_t present = 0;
    for (std::size_t place = 0; place < patients.size(); ++place) {
        const auto [person, index] = patients[place];
        const Day landmark = index + options.landmark_day;
        const Day death = people.death(person).value_or(latest_day);
        const auto observed = people.observed_around(person, index);
        if (!observed) continue;
        const Day seen_until = observed->last == latest_day ? options.records_end : observed->last;
        const Day end = std::min({seen_until, death, landmark + options.most_days - 1});
        if (end < landmark) continue;
        ++present;

        const Day from = options.exclude_earlier ? index + 1 : landmark;
        const Day outcome =
            std::min(first_from(options.outcomes, person, from), options.death_is_outcome ? death : latest_day);
        const Day competing = std::min(first_from(options.competing, person, from), death);
        const Day last = std::min({outcome, competing, end});
        if (last < landmark) continue;
        result.places.push_back(place);
        result.days.push_back(last - landmark + 1);
        const int otherwise = last == competing ? 2 : 0;
        result.endings.push_back(last == outcome ? 1 : otherwise);
    }
    result.attrition.push_back(
        {fmt::format("Alive and observed at the landmark, day {}", options.landmark_day), present});
    if (options.exclude_earlier) {
        result.attrition.push_back({options.competing.empty() ? "No outcome before the landmark"
                                                              : "No outcome or competing event before the landmark",
                                    result.places.size()});
    }
    return result;
}

}  // namespace pathmine
