#include "pathmine/episodes/screening.hpp"

#include <gmock/gmock.h>

#include "episodes/cohort.hpp"
#include "pathmine/core/random.hpp"

namespace pathmine::test {
namespace {

using testing::ElementsAre;

std::vector<double> normal_readings(std::size_t count, double mean, double sd) {
    RandomStream random(1);
    std::vector<double> readings(count);
    for (double& reading : readings) reading = mean + sd * random.normal();
    return readings;
}

TEST(Screening, FencesAsWorkedByHand) {
    std::vector<double> readings;
    for (int i = 0; i <= 100; ++i) readings.push_back(i);
    const PlausibleRange range = find_plausible_range(readings);
    EXPECT_NEAR(range.low, 1 - 3 * 98, 0.001);
    EXPECT_NEAR(range.high, 99 + 3 * 98, 0.001);
}

TEST(Screening, DropsATypingErrorAmongFewReadingsOrMany) {
    for (const std::size_t count : {12, 60, 5000}) {
        std::vector<double> readings = normal_readings(count, 7.38, 0.07);
        readings[3] = 735;
        const PlausibleRange range = find_plausible_range(readings);
        EXPECT_FALSE(range.holds(735)) << count;
        EXPECT_TRUE(range.holds(6.9)) << count;
    }
}

TEST(Screening, DropsAMarkerThatFillsSeveralPercent) {
    std::vector<double> readings = normal_readings(1000, 37, 0.8);
    std::fill_n(readings.begin(), 40, -17.8);
    EXPECT_FALSE(find_plausible_range(readings).holds(-17.8));
    EXPECT_TRUE(find_plausible_range(readings).holds(30));
}

TEST(Screening, KeepsTheLongTailOfACappedVariable) {
    std::vector<double> readings(2000, 100);
    std::fill_n(readings.begin(), 500, 98);
    for (int value = 70; value < 98; value += 2) readings.push_back(value);
    readings.push_back(9);
    EXPECT_TRUE(find_plausible_range(readings).holds(70));
    EXPECT_FALSE(find_plausible_range(readings).holds(9));
}

TEST(Screening, KeepsARareFlag) {
    std::vector<double> readings(1000, 0);
    readings[0] = readings[1] = 1;
    EXPECT_TRUE(find_plausible_range(readings).holds(1));
}

TEST(EpisodeWindow, BinsAreClosedOnTheLeft) {
    EXPECT_EQ(EpisodeWindow{}.bin_of(0), 0U);
    EXPECT_EQ(EpisodeWindow{}.bin_of(23.9999), 23U);
    EXPECT_EQ(EpisodeWindow{}.bin_of(24), std::nullopt);
    EXPECT_EQ(EpisodeWindow{}.bin_of(-0.001), std::nullopt);
    EXPECT_EQ((EpisodeWindow{0.7, 0.1}.bin_of(0.3)), 3U);
    EXPECT_EQ((EpisodeWindow{0.7, 0.1}.bins()), 7U);
    EXPECT_EQ((EpisodeWindow{10, 4}.bins()), 3U);
}

TEST(EpisodeGrid, IsFittedToTheTrainingEpisodesAlone) {
    Executor executor({.threads = 1});
    // Episode 0 has a mean of 2 in its first hour, and a reading out of range. The second variable is constant.
    const Episodes episodes = episodes_of({{0.1, 1, 0, 0},
                                           {0.9, 3, 0, 0},
                                           {0.5, 500, 0, 0},
                                           {0, 4, 1, 0},
                                           {2, 9, 1, 0},
                                           {0, 23, 2, 0},
                                           {0, 5, 0, 1},
                                           {1, 5, 1, 1}},
                                          3, 2, {3}, executor);
    const std::vector<StatedRange> stated = {{0, 100}, {}};

    const EpisodeGrid grid = make_grid(episodes, {1, 1, 0}, stated, executor);

    EXPECT_THAT(grid.scale.means, ElementsAre(3, 5, 9, 5, 5, 5));
    EXPECT_THAT(grid.scale.sds, ElementsAre(testing::DoubleEq(std::sqrt(13)), 0));
    EXPECT_THAT(grid.observed, ElementsAre(1, 2, 1));
    EXPECT_DOUBLE_EQ(grid.blocks[0].values[2], 20 / std::sqrt(13));
    const std::vector<double> extremes = find_extremes(episodes, grid.scale.ranges, executor);
    EXPECT_THAT(extremes, ElementsAre(1, 3, 5, 5, 4, 9, 5, 5, 23, 23, testing::IsNan(), testing::IsNan()));
    const ScreeningCount count = count_screened(episodes, grid.scale.ranges, executor)[0];
    EXPECT_EQ(std::tuple(count.readings, count.too_low, count.too_high, count.episodes), std::tuple(6U, 0U, 1U, 3U));
}

}  // namespace
}  // namespace pathmine::test
