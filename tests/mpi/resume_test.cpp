// Runs that are stopped again and again, and go on with another number of ranks.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using Words = std::vector<std::string>;

class Resuming : public testing::Test {
protected:
    void simulate(Words words) const {
        words.insert(words.begin(), "simulate");
        words.insert(words.end(), {"--out", scratch / "in"});
        ASSERT_EQ(run_pathmine(words).status, 0);
    }

    /// The time limit starts too short for any work and grows, so some stop falls inside it on any machine.
    void expect_unbroken_tables(const Words& command) const {
        const auto run = [&](const std::string& out, int ranks, double seconds) {
            Words words = command;
            words.insert(words.end(),
                         {"--threads", "1", "--out", scratch / out, "--time-limit", fmt::format("0:{}", seconds)});
            return run_pathmine(words, ranks);
        };
        ASSERT_EQ(run("whole", 0, 3600).status, 0);
        const auto has_saved = [&] { return std::filesystem::exists(scratch / "resumed/.checkpoint/current"); };
        double seconds = 0.01;
        for (; !has_saved(); seconds *= 1.3) ASSERT_EQ(run("resumed", 0, seconds).status, 75);
        const int second = run("resumed", 0, 1.5 * seconds).status;
        if (second == 75) {
            const Outcome last = run("resumed", 2, 3600);
            ASSERT_EQ(last.status, 0) << last.err;
            EXPECT_NE(last.err.find("Resuming"), std::string::npos);
        }
        EXPECT_TRUE(csv_files(scratch / "resumed") == csv_files(scratch / "whole"));
    }

    Scratch scratch;
};

TEST_F(Resuming, EpisodesGoOnInsideAFold) {
    simulate({"episodes", "--n", "1500"});
    expect_unbroken_tables({"episodes", scratch / "in/measurements.csv", "--k", "3:5", "--similar", "2", "--outcomes",
                            scratch / "in/outcomes.csv", "--outcome", "died"});
}

TEST_F(Resuming, AStudyGoesOnInsideItsRecords) {
    simulate({"claims", "--n", "20000"});
    expect_unbroken_tables({"run", scratch / "in/study.toml"});
}

}  // namespace
}  // namespace pathmine::test
