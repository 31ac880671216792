#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using OpioidTrends = SharedDataTest;

TEST_F(OpioidTrends, FEqualsIhclustsWithTheRightDegreesOfFreedom) {
    const Scratch scratch;
    const Outcome outcome =
        run_pathmine({"trends", shared_file("data/cdc-opioid/opioidData.csv"), "--id", "State,County", "--columns",
                      "X2006:X2020", "--noise", "independent", "--basis", "3", "--out", scratch / "out"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const std::vector<std::string> f = read_cells(scratch / "out/tests.csv").texts["f"];
    ASSERT_EQ(f.size(), 3085);
    const Cells expected = read_cells(shared_file("expected/opioid-trends.csv"));
    const std::vector<double> rows = expected.numbers("row");
    const std::vector<double> theirs = expected.numbers("f");
    ASSERT_EQ(rows.size(), 2593);
    for (std::size_t i = 0; i < rows.size(); ++i)
        EXPECT_NEAR(std::stod(f.at(static_cast<std::size_t>(rows[i]) - 1)), theirs[i], 1e-9) << rows[i];
    EXPECT_THAT(read_cells(scratch / "out/clusters.csv").numbers("correlation"), testing::Each(testing::Gt(0.75)));
}

TEST_F(OpioidTrends, RepeatedIdsAreKeptAndMentioned) {
    const Scratch scratch;
    const Outcome outcome = run_pathmine({"trends", shared_file("data/cdc-opioid/opioidData.csv"), "--columns",
                                          "X2006:X2020", "--out", scratch / "out"});
    EXPECT_THAT(outcome.out, testing::HasSubstr("repeat an earlier id"));
    EXPECT_EQ(read_cells(scratch / "out/tests.csv").texts["id"].size(), 3085);
}

}  // namespace
}  // namespace pathmine::test
