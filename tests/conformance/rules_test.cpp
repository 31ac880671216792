#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "pathmine/core/text.hpp"
#include "pathmine/table/reader.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using Texts = std::vector<std::string>;

class PublicBaskets : public SharedDataTest {
protected:
    std::string run(Texts arguments, int ranks = 0) const {
        arguments.insert(arguments.end(), {"--out", scratch / "out", "--overwrite"});
        const Outcome outcome = run_pathmine(arguments, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out;
    }
    [[nodiscard]] Cells table(const std::string& name) const { return read_cells(scratch / "out" / (name + ".csv")); }

    /// One row of the counts that PyFIM and arules agree on.
    void expect_counts(std::size_t row, Texts arguments, int ranks) const {
        const Cells expected = read_cells(shared_file("expected/itemset-counts.csv"));
        arguments.insert(arguments.begin(),
                         {"rules", "--itemsets-only", "--min-count", expected.texts.at("min_count").at(row)});
        const std::string summary = run(arguments, ranks);
        const auto count = [&](const char* name) {
            return format_count(static_cast<std::uint64_t>(expected.numbers(name).at(row)));
        };
        EXPECT_THAT(summary, testing::StartsWith(count("baskets") + " patients"));
        EXPECT_THAT(summary, testing::HasSubstr(
                                 fmt::format("; {} are closed and {} maximal", count("closed"), count("maximal"))));
        EXPECT_EQ(format_count(table("itemsets").texts["items"].size()), count("frequent"));
    }

    Scratch scratch;
    std::string groceries = shared_file("data/baskets/groceries.csv.gz");
};

TEST_F(PublicBaskets, ItemsetCountsEqualThePeers) {
    expect_counts(0, {shared_file("data/baskets/chess.dat.gz"), "--format", "baskets"}, 2);
    expect_counts(1, {shared_file("data/baskets/mushroom.dat.gz"), "--format", "baskets"}, 0);
    expect_counts(2, {groceries}, 0);
    Texts claims = {"--id", "DESYNPUF_ID", "--code", "ICD9_DGNS_CD_1:ICD9_DGNS_CD_10"};
    for (const auto& file : find_files(Texts{"*Inpatient*"}, shared_file("data/desynpuf"))) claims.push_back(file);
    expect_counts(3, claims, 3);
}

TEST_F(PublicBaskets, GroceryRulesEqualThoseOfArules) {
    run({"rules", groceries, "--min-support", "0.005"});
    const Cells ours = table("rules");
    const Cells theirs = read_cells(shared_file("expected/groceries-rules.csv"));
    const auto by_rule = [](const Cells& cells, const std::string& column) {
        std::map<std::string, double> values;
        for (std::size_t row = 0; const double value : cells.numbers(column)) {
            std::string rule = cells.texts.at("lhs")[row] + ">" + cells.texts.at("rhs")[row];
            std::erase(rule, ' ');  // One of their names ends in a blank.
            values[rule] = value;
            ++row;
        }
        return values;
    };
    ASSERT_EQ(ours.texts.at("id").size(), 120);
    for (const std::string name :
         {"count", "support", "confidence", "lift", "leverage", "conviction", "odds_ratio", "p"}) {
        const auto found = by_rule(ours, name);
        const std::string column = name == "p" ? "fishersExactTest" : name == "odds_ratio" ? "oddsRatio" : name;
        for (const auto& [rule, value] : by_rule(theirs, column))
            EXPECT_NEAR(found.at(rule) / value, 1, 1e-9) << rule << name;
    }
}

TEST_F(PublicBaskets, MapperNodesEqualThoseUnderKeplerMappersCover) {
    run({"mapper", shared_file("expected/groceries-rules.csv"), "--columns", "support,confidence,lift", "--filter",
         "lift", "--cover", "centred", "--intervals", "5", "--overlap", "0.4", "--cut", "0.8"});
    Cells members = table("members");
    std::map<std::string, std::string> lists;
    for (std::size_t row = 0; row < members.texts["id"].size(); ++row) {
        std::string& list = lists[members.texts["node"][row]];
        (list += list.empty() ? "" : " ") += members.texts["id"][row];
    }
    std::multiset<std::string> ours;
    for (const auto& [node, list] : lists) ours.insert(list);
    Texts lines = split(read_file(shared_file("expected/groceries-mapper.csv")), '\n');
    std::erase(lines, "");
    EXPECT_EQ(ours, std::multiset<std::string>(lines.begin() + 1, lines.end()));
}

TEST_F(PublicBaskets, TheDepressionStudyRunsInTwoStages) {
    for (const auto& file : std::filesystem::directory_iterator(shared_file("data/desynpuf")))
        std::filesystem::create_symlink(std::filesystem::absolute(file), scratch / file.path().filename().string());
    run({"run", scratch.write("study.toml", read_file(source_folder() / "docs/examples/desynpuf-depression.toml"))});
    const Cells sets = table("rules/sets");
    ASSERT_GT(sets.texts.at("set").size(), 2);
    EXPECT_NEAR(sets.numbers("patients")[0], 820, 15);
    EXPECT_NEAR(sets.numbers("with_codes")[0], 300, 15);
    const Cells rules = table("rules/rules");
    EXPECT_EQ(sets.numbers("patients")[2], std::ranges::max(rules.numbers("count")));
    EXPECT_THAT(table("rules/itemsets").texts["items"], testing::Not(testing::Contains("311")));
}

}  // namespace
}  // namespace pathmine::test
