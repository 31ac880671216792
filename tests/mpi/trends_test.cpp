#include <gtest/gtest.h>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

TEST(TrendsOnRanks, ResultsDoNotDependOnTheRanks) {
    const Scratch scratch;
    ASSERT_EQ(run_pathmine({"simulate", "trends", "--n", "1100", "--periods", "20", "--changing", "0.5", "--variance",
                            "0.02", "--autocorrelation-to", "0.5", "--out", scratch / "in"})
                  .status,
              0);
    for (const std::string null : {"pooled", "area"}) {
        const auto run = [&](int ranks) {
            const Outcome outcome = run_pathmine({"trends", scratch / "in/trends.csv", "--null", null, "--permutations",
                                                  "2000", "--out", scratch / "out", "--overwrite"},
                                                 ranks);
            EXPECT_EQ(outcome.status, 0) << outcome.err;
            return csv_files(scratch / "out");
        };
        const auto alone = run(0);
        EXPECT_GT(read_cells(scratch / "out/clusters.csv").texts["id"].size(), 256);
        EXPECT_EQ(run(null == "pooled" ? 3 : 2), alone);
    }
}

TEST(TrendsOnRanks, PermutationsResumeOnOtherRanks) {
    const Scratch scratch;
    ASSERT_EQ(run_pathmine({"simulate", "trends", "--out", scratch / "in"}).status, 0);
    const auto run = [&](const std::string& out, int ranks, const std::string& minutes) {
        return run_pathmine({"trends", scratch / "in/trends.csv", "--noise", "independent", "--permutations", "300000",
                             "--threads", "1", "--out", scratch / out, "--time-limit", minutes},
                            ranks)
            .status;
    };
    ASSERT_EQ(run("whole", 0, "60"), 0);
    ASSERT_EQ(run("resumed", 0, "0:0.3"), 75);
    ASSERT_EQ(run("resumed", 2, "60"), 0);
    EXPECT_EQ(csv_files(scratch / "resumed"), csv_files(scratch / "whole"));
}

}  // namespace
}  // namespace pathmine::test
