#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "pathmine/core/random.hpp"
#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using Words = std::vector<std::string>;

Words sorted_lines(const std::string& text) {
    Words lines = split(text, '\n');
    std::ranges::sort(lines);
    return lines;
}

class EpisodesOnRanks : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(run_pathmine({"simulate", "episodes", "--n", "700", "--variables", "4", "--hours", "8", "--out",
                                scratch / "in"})
                      .status,
                  0);
    }

    std::map<std::string, std::string> analyse(Words words, int ranks) {
        words.insert(words.begin(), "episodes");
        words.insert(words.end(), {"--hours",      "8",
                                   "--k",          "2:3",
                                   "--restarts",   "2",
                                   "--iterations", "10",
                                   "--folds",      "2",
                                   "--similar",    "2",
                                   "--outcomes",   scratch / "in/outcomes.csv",
                                   "--outcome",    "died",
                                   "--by",         "diagnosis",
                                   "--out",        scratch / "out",
                                   "--overwrite"});
        const Outcome outcome = run_pathmine(words, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        std::map<std::string, std::string> files = csv_files(scratch / "out");
        files["model"] = read_file(scratch / "out/model.json");
        return files;
    }

    Scratch scratch;
};

TEST_F(EpisodesOnRanks, RanksAndRowOrderChangeNothing) {
    const std::string input = scratch / "in/measurements.csv";
    const auto expected = analyse({input, "--threads", "1"}, 0);
    EXPECT_TRUE(analyse({input, "--threads", "2"}, 2) == expected);
    EXPECT_TRUE(analyse({input, "--threads", "1"}, 4) == expected);  // One rank has no block.

    const std::vector<std::string> lines = split(trim(read_file(input)), '\n');
    Words rows(lines.begin() + 1, lines.end());
    RandomStream(1).shuffle(rows);
    std::array halves = {lines[0] + "\n", lines[0] + "\n"};
    for (std::size_t i = 0; i < rows.size(); ++i) halves[i % 2] += rows[i] + "\n";
    auto shuffled =
        analyse({scratch.write("a.csv", halves[0]), scratch.write("b.csv", halves[1]), "--threads", "1"}, 2);
    for (const auto& [name, text] : expected) EXPECT_TRUE(sorted_lines(shuffled[name]) == sorted_lines(text)) << name;
    EXPECT_EQ(shuffled["model"], expected.at("model"));

    ASSERT_EQ(run_pathmine({"assign", input, "--model", scratch / "out", "--similar", "1", "--out", scratch / "new"}, 2)
                  .status,
              0);
    EXPECT_EQ(read_file(scratch / "new/clusters.csv"), expected.at("clusters.csv"));
}

TEST_F(EpisodesOnRanks, ABadRowOnAnotherRankIsReportedOnce) {
    const auto bad = scratch.write("bad.csv", "id,time,variable,value\n1,0,HR,fast\n");
    expect_refusal(run_pathmine({"episodes", scratch / "in/measurements.csv", bad, "--out", scratch / "out"}, 2),
                   "bad.csv");
}

}  // namespace
}  // namespace pathmine::test
