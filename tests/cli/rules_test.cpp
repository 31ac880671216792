#include <fmt/format.h>
#include <gmock/gmock.h>

#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;
using Texts = std::vector<std::string>;

class Command : public testing::Test {
protected:
    [[nodiscard]] Outcome attempt(const std::string& command, std::string_view input, Texts flags) const {
        flags.insert(flags.begin(), {command, scratch.write("in.csv", input), "--out", scratch / "out", "--overwrite"});
        return run_pathmine(flags);
    }
    void run(const std::string& command, std::string_view input, const Texts& flags) const {
        const Outcome outcome = attempt(command, input, flags);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }
    /// Each row's cells of these columns, with blanks between.
    [[nodiscard]] Texts rows(const std::string& table, const Texts& columns) const {
        const Cells cells = read_cells(scratch / "out" / (table + ".csv"));
        Texts found(cells.texts.at(columns[0]).size());
        for (const std::string& column : columns) {
            for (std::size_t row = 0; row < found.size(); ++row)
                (found[row] += column == columns[0] ? "" : " ") += cells.texts.at(column)[row];
        }
        return found;
    }

    Scratch scratch;
};
using RulesCommand = Command;
using MapperCommand = Command;

// Patient 1 repeats a code in two spellings, and patient 5 has none.
constexpr std::string_view five_patients =
    "id,code\n1,E11.9\n2,E11.9\n3,E11.9\n1,I10\n2,I10\n1,e119\n4,J45\n3,E11.0\n5,\n";

TEST_F(RulesCommand, CountsEachPatientOnceAndKeepsThoseWithoutCodes) {
    run("rules", five_patients, {"--min-count", "2"});
    EXPECT_THAT(rows("itemsets", {"items", "count"}), UnorderedElementsAre("E11.9 3", "I10 2", "E11.9+I10 2"));
    EXPECT_THAT(rows("rules", {"lhs", "rhs", "support", "lhs_count", "patients"}),
                UnorderedElementsAre("E11.9 I10 0.4 3 5", "I10 E11.9 0.4 2 5"));
    const Cells rules = read_cells(scratch / "out/rules.csv");
    EXPECT_DOUBLE_EQ(rules.numbers("lift")[0], 5.0 / 3);
    EXPECT_NEAR(rules.numbers("p")[0], 0.3, 1e-12);          // Both patients with I10 fall among 3 of the 5.
    EXPECT_DOUBLE_EQ(rules.numbers("adjusted_lift")[0], 1);  // All three with two codes have E11.9.
}

TEST_F(RulesCommand, ReadsBasketLinesAndSeveralCodeColumnsAlike) {
    run("rules", "a b c\na b\nc a a\n", {"--format", "baskets", "--itemsets-only", "--min-count", "2"});
    const Texts expected = rows("itemsets", {"items", "count"});
    EXPECT_THAT(expected, UnorderedElementsAre("a 3", "b 2", "c 2", "a+b 2", "a+c 2"));
    run("rules", "id,d1,d2\n1,a,b\n2,a,b\n3,c,a\n1,c,NA\n", {"--code", "d1:d2", "--min-count", "2"});
    EXPECT_EQ(rows("itemsets", {"items", "count"}), expected);
    run("rules", "a b c\na b\nc a\n", {"--format", "baskets", "--itemsets", "closed", "--min-count", "2"});
    EXPECT_THAT(rows("itemsets", {"items"}), UnorderedElementsAre("a", "a+b", "a+c"));
}

TEST_F(RulesCommand, RollsCodesUpLabelsThemAndChoosesSides) {
    const std::string labels = scratch.write("labels.csv", "code,label\nE11,<b>diabetes\n");
    run("rules", five_patients, {"--min-count", "2", "--prefix", "3", "--labels", labels, "--rhs", "E*"});
    EXPECT_THAT(rows("rules", {"rule"}), ElementsAre("I10 → <b>diabetes (E11)"));
    EXPECT_THAT(read_file(scratch / "out/report.html"), testing::Not(HasSubstr("<b>diabetes")));
    const std::string groups = scratch.write("groups.csv", "code,group\nE11*,chronic\nJ45,chronic\n");
    run("rules", five_patients, {"--min-count", "4", "--lookup", groups});
    EXPECT_THAT(rows("itemsets", {"items", "count"}), ElementsAre("chronic 4"));
}

TEST_F(RulesCommand, StrataExplainALinkThroughSex) {
    // Within each sex, having A (or else B) says nothing about having C (or else D).
    std::string input = "id,sex,first,second\n";
    for (int i = 0; i < 200; ++i) {
        const bool woman = i < 100;
        input += fmt::format("{},{},{},{}\n", i, woman ? 'F' : 'M', (i % 10 < 9) == woman ? 'A' : 'B',
                             (i / 10 % 10 < 9) == woman ? 'C' : 'D');
    }
    run("rules", input, {"--code", "first,second", "--lhs", "A"});
    EXPECT_THAT(rows("rules", {"rhs", "count", "adjusted_lift", "flagged"}), ElementsAre("C 82 1.64 yes"));
    run("rules", input, {"--code", "first,second", "--lhs", "A", "--strata", "sex"});
    EXPECT_THAT(rows("rules", {"rhs", "count", "adjusted_lift", "flagged"}), ElementsAre("C 82 1 no"));
}

TEST_F(RulesCommand, FlagsThePlantedPairsAndForetellsItsOutput) {
    ASSERT_EQ(run_pathmine({"simulate", "baskets", "--n", "5000", "--out", scratch / "in"}).status, 0);
    const std::string input = read_file(scratch / "in/baskets.csv");
    run("rules", input, {"--max-size", "2", "--min-confidence", "0"});
    const Texts found = rows("rules", {"lhs", "rhs", "flagged"});
    const Cells truth = read_cells(scratch / "in/truth.csv");
    ASSERT_EQ(truth.texts.at("lhs").size(), 5);
    for (std::size_t i = 0; i < 5; ++i)
        EXPECT_THAT(found, testing::Contains(truth.texts.at("lhs")[i] + " " + truth.texts.at("rhs")[i] + " yes"));
    EXPECT_THAT(found, testing::Contains(testing::EndsWith("yes")).Times(10));
    EXPECT_THAT(read_file(scratch / "out/mapper.graphml"), HasSubstr("<node id=\"1\">"));
    EXPECT_THAT(attempt("rules", input, {"--max-size", "2", "--min-confidence", "0", "--dry-run"}).out,
                HasSubstr(fmt::format(" and {} rules", format_count(found.size()))));
}

TEST_F(RulesCommand, RefusesBadInputWithARemedy) {
    expect_refusal(attempt("rules", "a b\na c\n", {"--format", "baskets", "--id", "x"}), "has no columns");
    expect_refusal(attempt("rules", "id,date,code\n1,2020-01-01,a\n", {}), "--code");
    expect_refusal(attempt("rules", "id,code\n1,a\n,b\n", {}), "line 3");
    expect_refusal(attempt("rules", "id,code\n", {}), "holds no codes");
    expect_refusal(attempt("rules", five_patients, {"--lhs", "K70"}), "--lhs matches none");
    expect_refusal(attempt("rules", five_patients, {"--filter", "height"}), "is unknown");
    std::string long_basket;
    for (int code = 0; code < 200; ++code) long_basket += fmt::format("c{} ", code);
    expect_refusal(attempt("rules", long_basket, {"--format", "baskets", "--max-results", "100000"}), "--max-size 2");
    expect_refusal(attempt("rules", long_basket, {"--format", "baskets", "--max-results", "100000", "--dry-run"}),
                   "reached size 3");
}

TEST_F(MapperCommand, JoinsTheClustersOfOverlappingCells) {
    // The cells are 0 to 4 and 2 to 6. Row f lies far from the others.
    run("mapper", "id,x,y\na,0,0\nb,2,0\nc,3,0\nd,5,0\ne,6,0\nf,6,9\n",
        {"--filter", "x", "--intervals", "2", "--cut", "2", "--scale", "none"});
    EXPECT_THAT(rows("members", {"id", "node"}), ElementsAre("a 2", "b 1", "b 2", "c 1", "c 2", "d 1", "e 1", "f 3"));
    EXPECT_THAT(rows("edges", {"from", "to", "shared"}), ElementsAre("1 2 2"));
    EXPECT_THAT(rows("components", {"component", "size", "mean_x"}), ElementsAre("A 5 3.2", "B 1 6"));
}

TEST_F(MapperCommand, MapsSequencesUnderAMeasure) {
    run("mapper", "id,w1,w2,w3,w4\n1,A,A,A,A\n2,A,A,A,B\n3,C,C,C,C\n4,A,A,A,A\n",
        {"--metric", "hamming", "--filter", "eccentricity", "--intervals", "1", "--cut", "1"});
    EXPECT_THAT(rows("nodes", {"size", "typical"}), ElementsAre("3 A 92%; B 8%", "1 C 100%"));
}

TEST_F(MapperCommand, RefusesBadInputWithARemedy) {
    expect_refusal(attempt("mapper", "id,x\na,1\nb,\n", {}), "line 3");
    expect_refusal(attempt("mapper", "id,x\n", {}), "no rows");
    expect_refusal(attempt("mapper", "id,x\na,1\n", {"--filter", "x,pca,knn"}), "one or two");
    expect_refusal(attempt("mapper", "id,x\na,1\n", {"--cut", "far"}), "gap, histogram or a distance");
}

/// Four patients with depression on 1 July 2015, and two people without. Patient 4 dies within the later window.
class RulesStudy : public Command {
protected:
    void study(std::string_view keys) const {
        scratch.write("people.csv", "id,died\n1,\n2,\n3,\n4,2015-08-01\n5,\n6,\n");
        scratch.write("dx.csv",
                      "id,date,code\n1,2015-07-01,F32\n2,2015-07-01,F32\n3,2015-07-01,F32\n4,2015-07-01,F32\n"
                      "1,2015-04-02,A\n1,2015-06-30,B\n2,2015-05-01,A\n2,2015-06-01,B\n4,2015-05-01,A\n"
                      "3,2015-04-01,A\n3,2015-07-01,B\n3,2015-08-01,F32\n3,2015-09-29,A\n3,2015-09-30,C\n"
                      "1,2015-07-02,C\n2,2015-08-01,C\n2,2015-08-01,A\n5,2015-06-01,A\n5,2015-05-01,B\n");
        run("run",
            fmt::format(R"(
[records.people]
files = "people.csv"
id = "id"
death = "died"
observed = [2010-01-01, 2020-12-31]
[records.dx]
files = "dx.csv"
id = "id"
date = "date"
code = "code"
[cohort]
index = {{ records = "dx", codes = ["F32"] }}
[rules]
records = "dx"
before_days = 90
after_days = 90
follow_on_min_count = 1
{}
)",
                        keys),
            {});
    }
};

TEST_F(RulesStudy, WindowsLeaveOutDayZeroTheIndexCodesAndTheUnobserved) {
    study("");
    EXPECT_THAT(rows("rules/itemsets", {"items", "count"}), UnorderedElementsAre("A 2", "B 2", "A+B 2"));
    EXPECT_THAT(rows("rules/after_itemsets", {"items", "count"}), UnorderedElementsAre("A 2", "C 2", "A+C 1"));
    EXPECT_THAT(rows("rules/sets", {"set", "patients", "with_codes"}),
                ElementsAre("before 3 2", "after 3 3", "after_rule1 2 2"));
    EXPECT_THAT(rows("rules/follow_on", {"code", "count", "share", "ratio"}), ElementsAre("C 2 1 1.5", "A 1 0.5 0.75"));
    EXPECT_THAT(rows("rules/ordered_rules", {"lhs", "rhs", "count", "reversed"}), ElementsAre("A B 2 0"));
}

TEST_F(RulesStudy, KeysWidenAndNarrowTheWindows) {
    study("day_zero = 'before'\nkeep_index_codes = true\nfully_observed = false\nmax_size = 1");
    EXPECT_THAT(rows("rules/itemsets", {"items", "count"}), UnorderedElementsAre("A 3", "B 3", "F32 4"));
    study("new_codes = true");
    EXPECT_THAT(rows("rules/after_itemsets", {"items", "count"}), ElementsAre("C 2"));
}

TEST_F(RulesStudy, TheComparisonGroupTakesThePatientsIndexDates) {
    study("comparison = true\nlhs = 'A'");
    EXPECT_THAT(rows("rules/contrast", {"lhs", "rhs", "count", "comparison_count", "comparison_people"}),
                ElementsAre("A B 2 1 2"));
}

TEST_F(RulesStudy, RecoversThePlantedPairsOfTheClaimsAndFollowsEachCluster) {
    ASSERT_EQ(run_pathmine({"simulate", "claims", "--n", "30000", "--out", scratch / "in"}).status, 0);
    std::string file = read_file(scratch / "in/study.toml");
    file.resize(file.find("[profiles]"));
    file += "[rules]\nrecords = 'diagnoses'\nprefix = 3\nmax_size = 2\nmin_support = 0.002\nmin_confidence = 0\n";
    const Outcome outcome = run_pathmine({"run", scratch.write("in/rules.toml", file), "--out", scratch / "out"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Texts found = rows("rules/rules", {"lhs", "rhs", "flagged"});
    for (const std::string pair : {"E11 I10", "I10 E78", "F10 K70", "F10 F17", "J45 J30", "F32 F41"})
        EXPECT_THAT(found, testing::Contains(pair + " yes"));
    EXPECT_THAT(found, testing::Contains("E11 J45 no"));

    const Cells sets = read_cells(scratch / "out/rules/sets.csv");
    const std::vector<double> patients = sets.numbers("patients");
    ASSERT_EQ(patients.size(), 2 + 10 + 3);
    EXPECT_EQ(sets.texts.at("set").back(), "after_cluster3");
    EXPECT_EQ(patients[12] + patients[13] + patients[14], patients[0]);
}

}  // namespace
}  // namespace pathmine::test
