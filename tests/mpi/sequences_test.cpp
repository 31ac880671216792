#include <gmock/gmock.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using Words = std::vector<std::string>;

TEST(Ranks, TheExecutorPassesItsOwnTestsOnSeveralRanks) {
    for (const int ranks : {2, 3}) {
        const Outcome outcome = run_program("parallel_test", {}, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    }
}

class SequencesOnRanks : public testing::Test {
protected:
    void simulate(const std::string& patients, const std::string& periods) {
        ASSERT_EQ(
            run_pathmine({"simulate", "sequences", "--n", patients, "--periods", periods, "--out", scratch / "in"})
                .status,
            0);
    }

    /// Runs a command on the simulated cohort, and returns its folder.
    std::filesystem::path run(Words words, int ranks) {
        std::filesystem::path out = scratch / std::to_string(runs++);
        words.insert(words.end(), {scratch / "in/sequences.csv", "--out", out});
        const Outcome outcome = run_pathmine(words, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return out;
    }

    /// The least budget that the program says would do.
    std::string tight_budget(Words words, int ranks) {
        words.insert(words.end(), {scratch / "in/sequences.csv", "--dry-run", "--memory", "1M"});
        const Outcome outcome = run_pathmine(words, ranks);
        expect_refusal(outcome, "--memory ");
        const std::size_t at = outcome.err.find("--memory ") + 9;
        return outcome.err.substr(at, outcome.err.find('M', at) + 1 - at);
    }

    Scratch scratch;
    int runs = 0;
};

TEST_F(SequencesOnRanks, TablesAndDistancesAreTheSameBytesOnAnyRanks) {
    simulate("900", "30");
    for (const Words& words : {Words{"cluster", "--metric", "dhd"}, Words{"distances", "--metric", "om"}}) {
        const std::filesystem::path expected = run(words, 0);
        for (const int ranks : {1, 2, 3}) {
            const std::filesystem::path found = run(words, ranks);
            EXPECT_TRUE(csv_files(found) == csv_files(expected)) << ranks;
            EXPECT_TRUE(read_file(found / "results.h5") == read_file(expected / "results.h5")) << ranks;
        }
    }
}

TEST_F(SequencesOnRanks, TheTreeIsTheSameBytesUnderAnyBudget) {
    simulate("14000", "24");
    for (const Words& options : {Words{"--metric", "lcs"}, Words{"--metric", "om"}, Words{"--method", "single"}}) {
        Words words = {"cluster", "--threads", "1", options[0], options[1]};
        const std::string expected = read_file(run(words, 0) / "tree.csv");
        for (const int ranks : {1, 2, 3}) {
            Words tight = words;
            tight.insert(tight.end(), {"--memory", tight_budget(words, ranks)});
            const std::filesystem::path found = run(tight, ranks);
            EXPECT_THAT(read_file(found / "run.json"),
                        testing::HasSubstr(options[0] == "--metric" ? "pass 2" : "pass 1"));
            EXPECT_TRUE(read_file(found / "tree.csv") == expected) << options[1] << " on " << ranks;
        }
    }
}

}  // namespace
}  // namespace pathmine::test
