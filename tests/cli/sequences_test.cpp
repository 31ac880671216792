#include <gmock/gmock.h>

#include <algorithm>
#include <ranges>

#include "pathmine/core/random.hpp"
#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class SequenceCommands : public testing::Test {
protected:
    Outcome run(const std::string& command, const std::string& table, const Words& options = {}, int ranks = 0) {
        Words words = {command, scratch.write("in.csv", table), "--out", scratch / "out", "--overwrite"};
        words.insert(words.end(), options.begin(), options.end());
        return run_pathmine(words, ranks);
    }
    Cells result(const std::string& table) { return read_cells(scratch / "out" / (table + ".csv")); }

    Scratch scratch;
    const std::string four = "id,t1,t2,t3\n007,A,A,B\n2,A,B,B\n3,C,C,C\n4,C,C,B\n";
};

TEST_F(SequenceCommands, BadInputGetsOneMessageOnAnyRanksAndLeavesEarlierResults) {
    ASSERT_EQ(run("cluster", four).status, 0);
    const auto before = csv_files(scratch / "out");
    const std::string lopsided = scratch.write("costs.csv", ",A,B,C\nA,0,1,2\nB,1,0,1\nC,3,1,0\n");
    for (const int ranks : {0, 3}) {
        expect_refusal(run("cluster", four, {"--columns", "t1:t9"}, ranks), "t9");
        expect_refusal(run("cluster", four + "5,A,A,A,A\n", {}, ranks), "line 6");
        expect_refusal(run("cluster", "", {}, ranks), "empty");
        expect_refusal(run("cluster", "id,t1\n1,A\n", {}, ranks), "one patient");
        expect_refusal(run("cluster", four, {"--k", "5"}, ranks), "only 4 distinct");
        expect_refusal(run("cluster", four, {"--metric", "om", "--costs", lopsided}, ranks), "symmetric");
        expect_refusal(run("cluster", four, {"--metrik", "om"}, ranks), "Did you mean --metric?");
    }
    EXPECT_EQ(csv_files(scratch / "out"), before);
}

TEST_F(SequenceCommands, RefusalsNameTheRemedy) {
    expect_refusal(run("cluster", four, {"--k", "many"}), "--k: \"many\" is not a whole number");
    expect_refusal(run("cluster", four, {"--memory", "4"}), "as in 500M");
    expect_refusal(run("cluster", "id,w,t\n1,2,A\n2,1,B\n", {"--weight", "w"}), "--weight-type");
    expect_refusal(run("describe", "id,w,t\n1,0,A\n", {"--weight", "w"}), "positive number");
    expect_refusal(run("describe", "id,t1,t2\n1,on,ON\n"), "--state-case");
    expect_refusal(run("describe", "id,t1,t2\n1,A,B\n2,,\n"), "no state in any period");
    expect_refusal(run("describe", four, {"--states", "A,B"}), "not in --states");
    expect_refusal(
        run("distances", four, {"--metric", "om", "--costs", scratch.write("c.csv", ",A,B\nA,0,1\nB,1,0\n")}),
        "state \"C\"");
    expect_refusal(run_pathmine({"cluster", scratch / "in.csv"}), "--out");
    EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST_F(SequenceCommands, TrailingGapsShortenAndInnerGapsAreAState) {
    const Outcome outcome = run("describe", "id,t1,t2,t3,t4\n007,1,NA,1.0,\n2,0,0,0,0\n");
    EXPECT_THAT(outcome.out, HasSubstr("1 inner gaps"));
    const Cells indicators = result("indicators");
    EXPECT_THAT(indicators.texts.at("id"), ElementsAre("007", "2"));
    EXPECT_THAT(indicators.numbers("length"), ElementsAre(3, 4));
    EXPECT_THAT(indicators.numbers("time_1"), ElementsAre(2, 0));
    EXPECT_THAT(indicators.numbers("time_missing"), ElementsAre(1, 0));
}

TEST_F(SequenceCommands, CostFilesAreReadByName) {
    const std::string costs = scratch.write("costs.csv", "\"\",C,A,B\nB,0.5,4,0\nC,0,1,0.5\nA,1,0,4\n");
    ASSERT_EQ(run("cluster", four, {"--metric", "hamming", "--costs", costs, "--method", "single", "--k", "2"}).status,
              0);
    EXPECT_THAT(result("tree").numbers("height"), ElementsAre(0.5, 1.5, 2));
}

TEST_F(SequenceCommands, IdsThatWereTakenForStatesStayOutOfMessages) {
    const std::string costs = scratch.write("costs.csv", "A,B\n0,1\n1,0\n");
    const Outcome outcome =
        run("cluster", "w1,w2,id\nA,B,7300519\nB,A,7300520\n", {"--metric", "om", "--costs", costs});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err,
                testing::AllOf(testing::HasSubstr("--columns"), testing::Not(testing::HasSubstr("73005"))));
}

TEST_F(SequenceCommands, FrequencyWeightsEqualRepeatedRows) {
    ASSERT_EQ(run("cluster", four + "5,C,C,B\n6,C,C,B\n").status, 0);
    const auto repeated = csv_files(scratch / "out");
    ASSERT_EQ(run("cluster", "id,n,t1,t2,t3\n007,1,A,A,B\n2,1,A,B,B\n3,1,C,C,C\n4,3,C,C,B\n",
                  {"--weight", "n", "--weight-type", "frequency"})
                  .status,
              0);
    const auto weighted = csv_files(scratch / "out");
    for (const char* name : {"tree.csv", "quality.csv", "medoids.csv", "transitions.csv", "distribution.csv"})
        EXPECT_EQ(weighted.at(name), repeated.at(name));
}

TEST_F(SequenceCommands, ShuffledRowsChangeNothingButTheirOrder) {
    ASSERT_EQ(
        run_pathmine({"simulate", "sequences", "--n", "1500", "--periods", "12", "--out", scratch / "sim"}).status, 0);
    Words lines = split(trim(read_file(scratch / "sim/sequences.csv")), '\n');
    const std::string header = lines.front() + ",weight\n";
    lines.erase(lines.begin());
    RandomStream random(1);
    for (std::string& line : lines) line += "," + std::to_string(0.1 + random.uniform()) + "123\n";
    const auto sorted_results = [&] {
        std::string table = header;
        for (const std::string& line : lines) table += line;
        EXPECT_EQ(run("cluster", table, {"--metric", "om", "--weight", "weight", "--weight-type", "sampling"}).status,
                  0);
        std::map<std::string, Words> files;
        for (const auto& [name, content] : csv_files(scratch / "out")) {
            files[name] = split(content, '\n');
            if (content.starts_with("id,")) std::ranges::sort(files[name]);
        }
        return files;
    };
    const auto expected = sorted_results();
    random.shuffle(lines);
    EXPECT_TRUE(sorted_results() == expected);
}

TEST_F(SequenceCommands, RecoversThePlantedGroups) {
    ASSERT_EQ(run_pathmine({"simulate", "sequences", "--n", "2000", "--out", scratch / "sim"}).status, 0);
    ASSERT_EQ(run("cluster", read_file(scratch / "sim/sequences.csv"), {"--k", "5"}).status, 0);
    const Words truth = read_cells(scratch / "sim/truth.csv").texts.at("group");
    const Words found = result("clusters").texts.at("cluster");
    std::map<std::string, std::map<std::string, int>> counts;
    for (std::size_t i = 0; i < truth.size(); ++i) ++counts[found[i]][truth[i]];
    int agreeing = 0;
    for (const auto& [cluster, groups] : counts) agreeing += std::ranges::max(std::views::values(groups));
    EXPECT_GT(agreeing, 1700);
}

TEST_F(SequenceCommands, ADryRunWritesNothing) {
    EXPECT_THAT(run("cluster", four, {"--dry-run"}).out,
                testing::AllOf(HasSubstr("Estimated time"), HasSubstr("sbatch")));
    EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

}  // namespace
}  // namespace pathmine::test
