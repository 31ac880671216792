#include <gmock/gmock.h>

#include <algorithm>

#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using Words = std::vector<std::string>;

/// The simulated sequences with a weight, a factor and a quantity, in the given order and backwards.
std::pair<std::string, std::string> with_covariates(const std::string& sequences) {
    const Words lines = split(trim(sequences), '\n');
    std::string forward;
    std::string backward;
    for (std::size_t i = 1; i < lines.size(); ++i) {
        const std::string line = lines[i] + "," + std::to_string(0.3 + 1.0 / static_cast<double>(1 + i % 7)) + "," +
                                 (i % 5 == 0 ? 'x' : lines[i].back()) + "," + std::to_string(i * 37 % 61) + "\n";
        forward += line;
        backward.insert(0, line);
    }
    const std::string header = lines.front() + ",weight,last,age\n";
    return {header + forward, header + backward};
}

TEST(TypologiesOnRanks, TablesAreTheSameBytesForAnyRanksThreadsBudgetAndRowOrder) {
    const Scratch scratch;
    ASSERT_EQ(run_pathmine({"simulate", "sequences", "--n", "900", "--periods", "24", "--out", scratch / "in"}).status,
              0);
    const auto [forward, backward] = with_covariates(read_file(scratch / "in/sequences.csv"));
    const auto run = [&](Words words, const std::string& table, const Words& more, int ranks) {
        words.insert(words.end(),
                     {scratch.write("in.csv", table), "--columns", "w1:w24", "--weight", "weight", "--weight-type",
                      "sampling", "--metric", "dhd", "--out", scratch / "out", "--overwrite"});
        words.insert(words.end(), more.begin(), more.end());
        const Outcome outcome = run_pathmine(words, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        auto files = csv_files(scratch / "out");
        std::erase_if(files, [](const auto& file) { return file.second.starts_with("id,"); });
        return files;
    };
    for (const Words& words : {Words{"compare", "--by", "last,age", "--tree", "--permutations", "149"},
                               Words{"cluster", "--method", "pam", "--k", "2:4", "--all-indices", "--representatives",
                                     "density", "--bootstrap", "4", "--null-cohorts", "19"}}) {
        const auto expected = run(words, forward, {"--threads", "1"}, 0);
        EXPECT_GE(expected.size(), 6U);
        EXPECT_TRUE(run(words, backward, {"--threads", "3", "--memory", "80M"}, 0) == expected) << words.front();
        EXPECT_TRUE(run(words, backward, {"--threads", "1"}, 3) == expected) << words.front();
    }
}

}  // namespace
}  // namespace pathmine::test
