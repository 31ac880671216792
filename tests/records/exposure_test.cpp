#include "pathmine/records/exposure.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

using Spans = std::vector<DaySpan>;
using Rows = std::vector<Event>;

Event supply(Day day, float days, std::uint32_t code = 0, float quantity = 1) {
    return {0, day, code, days, quantity};
}

Events arranged(Rows rows, std::size_t people = 1) {
    Cancellations cancellations;
    return arrange_events({std::move(rows)}, {"A", "B"}, people, cancellations);
}

TEST(Coverage, AnEarlyRefillWaitsOnlyIfAsked) {
    const Rows supplies = {supply(0, 10), supply(5, 10, 1)};
    EXPECT_EQ(covered_days(supplies, {}, {}), (Spans{{0, 14}}));
    EXPECT_EQ(covered_days(supplies, {}, {.carry_over = CarryOver::any_code}), (Spans{{0, 19}}));
    EXPECT_EQ(covered_days(supplies, {}, {.carry_over = CarryOver::same_code}), (Spans{{0, 14}}));
}

TEST(Coverage, AGapCountsOnlyWithinTheGracePeriod) {
    const Rows supplies = {supply(0, 10), supply(13, 2)};
    EXPECT_EQ(covered_days(supplies, {}, {.grace_days = 2}), (Spans{{0, 9}, {13, 14}}));
    EXPECT_EQ(covered_days(supplies, {}, {.grace_days = 3}), (Spans{{0, 14}}));
    EXPECT_EQ(covered_days(supplies, {}, {.extend_days = 2}), (Spans{{0, 11}, {13, 16}}));
}

TEST(Coverage, AStayContinuesOrPausesASupply) {
    const Rows supplies = {supply(0, 10)};
    const Rows stays = {supply(4, 3)};
    EXPECT_EQ(covered_days(supplies, stays, {}), (Spans{{0, 9}}));
    EXPECT_EQ(covered_days(supplies, stays, {.pause_in_stay = true}), (Spans{{0, 3}, {7, 12}}));
    EXPECT_EQ(covered_days(supplies, stays, {.pause_in_stay = true, .stay_covered = true}), (Spans{{0, 12}}));
}

TEST(Cancellation, TakesFromTheLatestRowsOfItsCode) {
    Cancellations counts;
    const Events events = arrange_events({{supply(0, 30), supply(0, 30), supply(9, 90, 0, 3), supply(10, 30, 1)},
                                          {supply(11, 60, 0, -2), supply(5, 30, 1, -1), supply(40, 30)}},
                                         {"A", "B"}, 1, counts);
    EXPECT_EQ(events.all, (Rows{supply(0, 30), supply(0, 30), supply(9, 30), supply(10, 30, 1), supply(40, 30)}));
    EXPECT_EQ(counts.matched, 1);
    EXPECT_EQ(counts.unmatched, 1);
}

TEST(Cancellation, PrefersTheRowThatItMirrors) {
    EXPECT_EQ(arranged({supply(0, 90), supply(0, 30, 0, -1), supply(0, 30)}).all, Rows{supply(0, 90)});
}

constexpr Day horizon = 700;
constexpr std::uint32_t people_count = 25;

bool covers(const Rows& rows, std::uint32_t person, Day day) {
    return std::ranges::any_of(rows, [&](const Event& row) {
        return row.person == person && row.day <= day && day < row.day + static_cast<Day>(row.days);
    });
}

/// Keeps a cupboard of tablets, and walks through the days.
std::vector<bool> plain_cover(const Rows& supplies, const Rows& stays, std::uint32_t person,
                              const CoverageOptions& options) {
    std::vector<bool> covered(horizon);
    std::map<std::size_t, float> cupboard;
    Day last_taken = earliest_day;
    for (Day day = 0; day < horizon; ++day) {
        for (std::size_t row = 0; row < supplies.size(); ++row) {
            const Event& given = supplies[row];
            const std::size_t shared = options.carry_over == CarryOver::same_code ? given.code : 0;
            if (given.person == person && given.day == day)
                cupboard[options.carry_over == CarryOver::none ? row : shared] += given.days;
        }
        const bool in_hospital = covers(stays, person, day);
        bool taken = false;
        for (auto& [shelf, left] : cupboard) {
            if (left == 0 || (in_hospital && options.pause_in_stay)) continue;
            taken = true;
            if (--left == 0) last_taken = day;
        }
        covered[day] = taken || day <= last_taken + options.extend_days || (in_hospital && options.stay_covered);
    }
    for (Day day = 0, previous = earliest_day; day < horizon; ++day) {
        if (!covered[day]) continue;
        if (day - previous - 1 <= options.grace_days)
            std::fill(covered.begin() + previous, covered.begin() + day, true);
        previous = day;
    }
    return covered;
}

struct RandomStudy {
    explicit RandomStudy(std::uint64_t seed) : random(seed) {
        supplies = {rows(150, 25), rows(60, 40)};
        options.period_days = 1 + below(9);
        options.periods = 20;
        options.combine = Combine::channels;
        options.start_day = below(10) - 5;
        for (const char* name : {"a", "b"}) {
            // Under a pause, an extension follows only the supplies that end; the reference keeps no count of those.
            const bool pause = below(2) == 0;
            options.channels.push_back({.name = name,
                                        .coverage = {static_cast<CarryOver>(below(3)), below(2) * below(10),
                                                     pause ? 0 : below(2) * below(6), pause, below(2) == 0},
                                        .min_covered_days = 1 + below(options.period_days)});
        }
        for (std::uint32_t person = 0; person < people_count; ++person) patients.push_back({person, 5 + below(60)});
    }

    Day below(Day limit) { return static_cast<Day>(random.below(static_cast<std::uint64_t>(limit))); }

    Rows rows(std::size_t count, Day longest) {
        Rows all(count);
        for (Event& row : all) {
            row = {static_cast<std::uint32_t>(below(people_count)), below(200), static_cast<std::uint32_t>(below(2)),
                   static_cast<float>(1 + below(longest))};
        }
        return all;
    }

    [[nodiscard]] std::vector<std::string> plain_states(Patient patient) const {
        Day death = latest_day;
        for (const Event& row : deaths) death = row.person == patient.person ? std::min(death, row.day) : death;
        const auto a = plain_cover(supplies[0], stays, patient.person, options.channels[0].coverage);
        const auto b = plain_cover(supplies[1], stays, patient.person, options.channels[1].coverage);
        std::vector<std::string> states;
        for (Day first = patient.index + options.start_day; states.size() < options.periods;
             first += options.period_days) {
            std::array<Day, 3> days{};
            for (Day day = first; day < first + options.period_days && day <= death; ++day) {
                if (covers(periods, patient.person, day)) days = {days[0] + a[day], days[1] + b[day], days[2] + 1};
            }
            const auto mark = [&](std::size_t c) {
                return days.at(c) >= options.channels[c].min_covered_days ? "1" : "0";
            };
            states.push_back(days[2] == 0 ? "unobserved" : std::string(mark(0)) + "/" + mark(1));
            if (first > death) states.back() = "dead";
        }
        return states;
    }

    RandomStream random;
    std::array<Rows, 2> supplies;
    Rows stays = rows(40, 15);
    Rows deaths = rows(6, 1);
    Rows periods = rows(90, 200);
    ExposureOptions options;
    std::vector<Patient> patients;
};

TEST(Exposure, EqualsADayByDayReferenceInAnyRowOrder) {
    Executor executor({.threads = 1});
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        RandomStudy study(seed);
        const auto shuffled = [&](Rows rows) {
            study.random.shuffle(rows);
            return arranged(std::move(rows), people_count);
        };
        const std::array events = {shuffled(study.supplies[0]), shuffled(study.supplies[1]), shuffled(study.stays),
                                   shuffled(study.deaths), shuffled(study.periods)};
        for (std::size_t c = 0; c < 2; ++c) {
            study.options.channels[c].supplies = &events.at(c);
            study.options.channels[c].stays = &events[2];
        }
        const SequenceRows rows =
            build_sequences(study.patients, {.deaths = &events[3], .periods = &events[4]}, study.options, executor);
        for (const Patient patient : study.patients) {
            std::vector<std::string> states;
            for (const State state : rows.sequences[patient.person]) states.push_back(rows.states[state]);
            ASSERT_EQ(states, study.plain_states(patient)) << "seed " << seed << ", person " << patient.person;
        }
    }
}

}  // namespace
}  // namespace pathmine
