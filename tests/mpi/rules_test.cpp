#include <gtest/gtest.h>

#include <algorithm>

#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using Texts = std::vector<std::string>;

class RulesOnRanks : public testing::Test {
protected:
    void simulate(Texts arguments) const {
        arguments.insert(arguments.begin(), "simulate");
        arguments.insert(arguments.end(), {"--out", scratch / "in", "--overwrite"});
        ASSERT_EQ(run_pathmine(arguments).status, 0);
    }
    [[nodiscard]] std::map<std::string, std::string> tables(Texts arguments, int ranks) const {
        arguments.insert(arguments.end(),
                         {"--out", scratch / "out", "--overwrite", "--threads", ranks == 2 ? "2" : "1"});
        const Outcome outcome = run_pathmine(arguments, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return csv_files(scratch / "out");
    }

    Scratch scratch;
};

TEST_F(RulesOnRanks, RanksThreadsAndRowOrderChangeNothing) {
    // The second has too many frequent codes for an array of pairs.
    for (const Texts& kind : {Texts{"--codes", "1000"}, Texts{"--codes", "6000", "--skew", "0.5"}}) {
        Texts simulation = {"baskets", "--n", "12000"};
        simulation.insert(simulation.end(), kind.begin(), kind.end());
        simulate(simulation);
        const Texts command = {
            "rules", scratch / "in/baskets.csv", "--min-count", kind.size() == 2 ? "40" : "4", "--min-confidence",
            "0.2"};
        const auto alone = tables(command, 0);
        EXPECT_GT(read_cells(scratch / "out/rules.csv").texts["id"].size(), 100);
        EXPECT_TRUE(tables(command, 2) == alone);

        Texts lines = split(read_file(scratch / "in/baskets.csv"), '\n');
        std::ranges::sort(lines.begin() + 1, lines.end(), {},
                          [](const std::string& line) { return std::hash<std::string>{}(line); });
        std::string shuffled;
        for (const std::string& line : lines) shuffled += line + "\n";
        scratch.write("in/baskets.csv", shuffled);
        EXPECT_TRUE(tables(command, 3) == alone);
    }
}

TEST_F(RulesOnRanks, MapperDoesNotDependOnTheRanks) {
    simulate({"sequences", "--n", "1200"});
    const Texts of_sequences = {
        "mapper", scratch / "in/sequences.csv", "--metric", "lcs", "--filter", "mds,knn", "--intervals", "3"};
    EXPECT_TRUE(tables(of_sequences, 3) == tables(of_sequences, 0));
    simulate({"trends", "--n", "1500", "--periods", "8"});
    const Texts of_numbers = {"mapper", scratch / "in/trends.csv", "--filter", "pca,density"};
    EXPECT_TRUE(tables(of_numbers, 2) == tables(of_numbers, 0));
}

TEST_F(RulesOnRanks, TheStudysRulesDoNotDependOnTheRanks) {
    simulate({"claims", "--n", "6000"});
    std::string file = read_file(scratch / "in/study.toml");
    file.resize(file.find("[sequences]"));
    file += "[rules]\nrecords = 'diagnoses'\nmin_confidence = 0.2\nstrata = ['sex', 'age']\ncomparison = true\n";
    const Texts command = {"run", scratch.write("in/rules.toml", file)};
    const auto alone = tables(command, 0);
    EXPECT_TRUE(alone.contains("rules/contrast.csv"));
    EXPECT_TRUE(tables(command, 3) == alone);
}

}  // namespace
}  // namespace pathmine::test
