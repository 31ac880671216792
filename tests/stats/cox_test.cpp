#include "pathmine/stats/cox.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "pathmine/core/random.hpp"
#include "pathmine/stats/curves.hpp"

namespace pathmine {
namespace {

using Values = std::vector<double>;

/// Patients who have the outcome at times 1, 2, ...
FollowUp one_by_one(std::size_t count) {
    FollowUp patients{Values(count), std::vector(count, EventKind::outcome), Values(count, 1)};
    for (std::size_t i = 0; i < count; ++i) patients.time[i] = static_cast<double>(i + 1);
    return patients;
}

TEST(Cox, MatchesThreePatientsWorkedByHand) {
    CoxData data(one_by_one(3));
    data.add_column(Values{1, 0, 1});  // The likelihood is r / ((2r + 1)(r + 1)).
    EXPECT_NEAR(data.fit({0}).effect(0).ratio, std::sqrt(0.5), 1e-10);
}

TEST(Cox, NamesSeparationAndCollinearityAtAnySize) {
    for (const std::size_t count : {30, 30'000}) {
        FollowUp patients = one_by_one(count);
        RandomStream random(count);
        Values x(count);
        Values rescaled(count);
        Values spared(count);
        for (std::size_t i = 0; i < count; ++i) rescaled[i] = 1e6 + 1e3 * (x[i] = random.normal());
        patients.event[count / 2] = EventKind::censored;
        spared[count / 2] = 1;
        CoxData data(patients);
        for (const Values& column : {x, rescaled, spared, Values(count, 0.1), patients.time}) data.add_column(column);
        EXPECT_THAT(data.fit({0, 1, 2, 3}).status,
                    testing::ElementsAre(Estimability::finite, Estimability::collinear, Estimability::separated,
                                         Estimability::collinear));
        EXPECT_EQ(data.fit({4}).status.front(), Estimability::separated);
        EXPECT_NEAR(data.fit({1}).coefficients[0] * 1e3, data.fit({0}).coefficients[0], 1e-9);
    }
}

TEST(Cox, KeepsItsErrorRatesUnderSamplingWeights) {
    constexpr int replicates = 1000;
    int missed = 0;
    int disproportionate = 0;
    for (int replicate = 0; replicate < replicates; ++replicate) {
        RandomStream random(1, replicate);
        FollowUp patients = one_by_one(700);
        patients.sampling = true;
        Values x(patients.size());
        for (std::size_t i = 0; i < x.size(); ++i) {
            x[i] = random.normal();
            patients.weight[i] = 5 + 50 * random.uniform();
            if (random.below(3) == 0) patients.event[i] = EventKind::censored;
        }
        CoxData data(patients);
        data.add_column(x);
        const CoxModel model = data.fit_and_check(std::vector<ColumnSet>{{0}});
        missed += model.fit.effect(0).p < 0.05 ? 1 : 0;
        disproportionate += model.proportionality.back().p() < 0.05 ? 1 : 0;
    }
    EXPECT_NEAR(missed, 0.05 * replicates, 25);  // About 3.5 standard errors.
    EXPECT_NEAR(disproportionate, 0.05 * replicates, 25);
}

TEST(Curves, ACompetingEventLowersTheRisk) {
    FollowUp patients = one_by_one(4);
    patients.event = {EventKind::competing, EventKind::outcome, EventKind::censored, EventKind::outcome};
    EXPECT_DOUBLE_EQ(kaplan_meier(patients).at(0).estimate, 2.0 / 3);
    EXPECT_EQ(kaplan_meier(patients).at(1).estimate, 0);
    EXPECT_DOUBLE_EQ(cumulative_incidence(patients).at(0).estimate, 0.25);
    EXPECT_DOUBLE_EQ(cumulative_incidence(patients).at(1).estimate, 0.75);
}

}  // namespace
}  // namespace pathmine
