#include "analysis/period_times.hpp"

#include <gmock/gmock.h>

namespace pathmine::test {
namespace {

using testing::ElementsAre;

/// The times since the first label; empty if they have none.
std::vector<double> since_first(const std::vector<std::string>& labels, const std::string& format = "") {
    std::vector<double> times = period_times(labels, format).value_or(std::vector<double>{});
    for (std::size_t t = times.size(); t-- > 0;) times[t] -= times[0];
    return times;
}

TEST(PeriodTimes, NumbersMayShareAnyText) {
    EXPECT_THAT(since_first({"X2006", "X2007", "X2010"}), ElementsAre(0, 1, 4));
    EXPECT_THAT(since_first({"day-9_rate", "day-10_rate"}), ElementsAre(0, 1));
    EXPECT_THAT(since_first({"-3", "-2", "-0.5"}), ElementsAre(0, 1, 2.5));
    EXPECT_THAT(since_first({"2015.25", "2015.5", "2016"}), ElementsAre(0, 0.25, 0.75));
}

TEST(PeriodTimes, TheTurnOfAYearIsOneStep) {
    EXPECT_THAT(since_first({"201511", "201512", "201601"}), ElementsAre(0, 1, 2));
    EXPECT_THAT(since_first({"X2015.11", "X2015.12", "X2016.01"}), ElementsAre(0, 1, 2));
    EXPECT_THAT(since_first({"2015 Q3", "2015 Q4", "2016 Q2"}), ElementsAre(0, 1, 3));
    EXPECT_THAT(since_first({"2015-W53", "2016-W01", "2016-W52", "2017-W01"}), ElementsAre(0, 1, 52, 53));
    EXPECT_THAT(since_first({"Dec 2015", "Jan 2016", "Mar 2016"}), ElementsAre(0, 1, 3));
    EXPECT_THAT(since_first({"20151228", "20160104"}), ElementsAre(0, 7));
    EXPECT_THAT(since_first({"X2015.12.28", "X2016.01.04"}), ElementsAre(0, 7));
}

TEST(PeriodTimes, DoubtfulDatesNeedTheirFormat) {
    EXPECT_THAT(since_first({"01/02/2015", "01/03/2015"}), ElementsAre());
    EXPECT_THAT(since_first({"01/02/2015", "01/04/2015"}, "%d/%m/%Y"), ElementsAre(0, 2));
    EXPECT_THAT(since_first({"08/02/2015", "15/02/2015"}), ElementsAre(0, 7));
    EXPECT_THAT(since_first({"spring", "summer"}), ElementsAre());
}

}  // namespace
}  // namespace pathmine::test
