#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using Words = std::vector<std::string>;

class TrendsCommand : public testing::Test {
protected:
    Outcome attempt(Words words) {
        words.insert(words.end(), {"--out", scratch / "out", "--overwrite"});
        return run_pathmine(words);
    }

    Outcome attempt(const std::string& table, Words flags) {
        flags.insert(flags.begin(), {"trends", scratch.write("in.csv", table)});
        return attempt(flags);
    }

    Cells tests_of(const std::string& table, const Words& flags = {}) {
        const Outcome outcome = attempt(table, flags);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        summary = outcome.out;
        return read_cells(scratch / "out/tests.csv");
    }

    /// People a and b live in the north, where b dies after 10 of March's 31 days; c joins the south in February.
    Outcome study(const std::string& keys) {
        scratch.write("people.csv",
                      "id,area,in,died\na,north,2014-01-01,\nb,north,2014-01-01,2015-03-10\n"
                      "c,south,2015-02-01,\nd,,2014-01-01,\n");
        scratch.write("drugs.csv",
                      "id,day,atc,packs\na,2015-01-01,N02A,2\na,2015-01-31,N02A,1\nb,2015-03-10,N02A,1\n"
                      "b,2015-03-11,N02A,1\nc,2015-01-15,N02A,1\nc,2015-05-31,N02A,4\nc,2015-05-02,C07,1\n"
                      "d,2015-02-02,N02A,1\na,2015-06-01,N02A,1\n");
        return attempt({"run", scratch.write("study.toml", R"(
            [records.people]
            files = ["people.csv"]
            id = "id"
            death = "died"
            observed = ["in", 2020-01-01]
            [records.drugs]
            files = ["drugs.csv"]
            id = "id"
            date = "day"
            code = "atc"
            quantity = "packs"
            [trends]
            records = "drugs"
            codes = ["N02*"]
            area = "area"
            period = "month"
            from = 2015-01-01
            )" + keys)});
    }

    Scratch scratch;
    std::string summary;
};

constexpr const char* wide = "area,y1,y2,y4,y5,y6,y9,y10\na,1,3,2,5,4,7,9\nb,8,NA,6,7,3,1,2\n";

TEST_F(TrendsCommand, RecoversTheSimulatorsFixedShapes) {
    ASSERT_EQ(run_pathmine({"simulate", "trends", "--design", "fixed", "--n", "150", "--out", scratch / "s"}).status,
              0);
    ASSERT_EQ(attempt({"trends", scratch / "s/trends.csv"}).status, 0);
    const Words clusters = read_cells(scratch / "out/clusters.csv").texts["cluster"];
    const Words groups = read_cells(scratch / "s/truth.csv").texts["group"];
    ASSERT_EQ(clusters.size(), 150);
    std::set<std::pair<std::string, std::string>> pairs;
    for (std::size_t area = 0; area < 150; ++area) pairs.emplace(groups[area], clusters[area]);
    EXPECT_EQ(pairs.size(), 3);
    EXPECT_EQ(read_cells(scratch / "out/centres.csv").texts["cluster"].size(), 3 * 52);
}

TEST_F(TrendsCommand, EveryLayoutGivesTheSameTests) {
    const Cells expected = tests_of(wide);
    EXPECT_THAT(summary, HasSubstr("unevenly"));
    EXPECT_EQ(tests_of("area,y10,y9,y6,y5,y4,y2,y1\na,9,7,4,5,2,3,1\nb,2,1,3,7,6,,8\n").texts, expected.texts);
    EXPECT_EQ(tests_of("area,y1,y10,y2,y4,y5,y6,y9\na,1,9,3,2,5,4,7\nb,8,2,,6,7,3,1\n").texts, expected.texts);
    EXPECT_EQ(tests_of("area,p,q,r,s,t,u,v\na,1,3,2,5,4,7,9\nb,8,,6,7,3,1,2\n", {"--times", "1,2,4,5,6,9,10"}).texts,
              expected.texts);
    EXPECT_EQ(tests_of("area,year,rate\na,10,9\nb,1,8\na,1,1\na,2,3\na,4,2\na,5,5\na,6,4\na,9,7\nb,4,6\nb,5,7\nb,6,3\n"
                       "b,9,1\nb,10,2\n",
                       {"--time", "year"})
                  .texts,
              expected.texts);
}

TEST_F(TrendsCommand, WeekNumbersThatStartAgainKeepTheirOrder) {
    const Cells expected = tests_of("area,w1,w2,w3,w4,w5,w6\na,1,3,2,5,4,7\n");
    EXPECT_EQ(tests_of("area,w50,w51,w52,w1,w2,w3\na,1,3,2,5,4,7\n").texts, expected.texts);
}

TEST_F(TrendsCommand, CountsBecomeRates) {
    tests_of("area,people,y1,y2,y3,y4,y5\na,500,1,2,3,4,5\n", {"--population", "people", "--top", "1"});
    EXPECT_THAT(read_cells(scratch / "out/centres.csv").numbers("value"),
                Pointwise(DoubleNear(1e-9), {-4, -2, 0, 2, 4}));
    const Cells flat =
        tests_of("area,y1,y2,y3,y4,y5,n1,n2,n3,n4,n5\na,1,2,3,4,5,30,60,90,120,150\n", {"--population", "n1:n5"});
    EXPECT_THAT(flat.texts.at("status"), ElementsAre("constant"));
}

TEST_F(TrendsCommand, AbsentRowsAreMissingUnlessTheyAreSaidToBeZero) {
    const std::string table = "area,week,n\na,1,1\na,2,4\na,3,2\na,4,5\na,5,9\nb,2,1\n";
    EXPECT_THAT(tests_of(table, {"--time", "week"}).numbers("periods"), ElementsAre(5, 1));
    EXPECT_THAT(tests_of(table, {"--time", "week", "--absent", "zero"}).numbers("periods"), ElementsAre(5, 5));
}

TEST_F(TrendsCommand, ARankingKeepsNoMoreAreasThanThereAre) {
    EXPECT_THAT(tests_of(wide, {"--top", "500"}).texts["status"], ElementsAre("top", "top"));
    EXPECT_THAT(summary, HasSubstr("ranking"));
    const Cells tests = tests_of(wide, {"--top", "1"});
    EXPECT_EQ(tests.texts.at("status")[0] == "top", tests.numbers("f")[0] > tests.numbers("f")[1]);
    EXPECT_THAT(tests.texts.at("p"), ElementsAre("", ""));
}

TEST_F(TrendsCommand, WarnsOfTooFewPermutations) {
    tests_of(wide, {"--null", "area", "--permutations", "9"});
    EXPECT_THAT(summary, HasSubstr("Raise --permutations"));
}

TEST_F(TrendsCommand, RefusesBadInput) {
    expect_refusal(attempt("area,y1,y2,y3,y4\na,1,2,3,4\n", {}), "at least 5 periods");
    expect_refusal(attempt("area,y1,y2,y3,y4,y5\n", {}), "no rows");
    expect_refusal(attempt("area,y1,y2,y3,y4,y5\na,1,2,<5,4,5\n", {}), "line 2");
    expect_refusal(attempt("area,y1,y2,y3,y4,y5,total\na,1,2,3,4,5,15\n", {}), "--columns y1:y5");
    expect_refusal(attempt("area,pop2020,y1,y2,y3,y4,y5\na,900,1,2,3,4,5\n", {}), "--columns y1:y5");
    expect_refusal(attempt("area,n,y1,y2,y3,y4,y5\na,0,1,2,3,4,5\n", {"--population", "n"}), "population above 0");
    expect_refusal(attempt(wide, {"--basis", "6"}), "5 or less");
    expect_refusal(attempt(wide, {"--times", "1,2"}), "needs 7 numbers");
    expect_refusal(attempt(wide, {"--times", "1,2,3,3,4,5,6"}), "same time");
    expect_refusal(attempt("area,week,n\na,1,1\na,1,2\n", {"--time", "week"}), "line 3");
    expect_refusal(attempt("area,week,n\na,01/02/2015,1\na,01/03/2015,2\n", {"--time", "week"}), "--date-format");
    expect_refusal(attempt("area,week,n,m\na,1,1,1\n", {"--time", "week"}), "--value");
}

TEST_F(TrendsCommand, AStudyCountsRecordsAmongThoseAliveAndObserved) {
    const Outcome outcome = study("to = 2015-06-15");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("1 people with no area, and 3 records"));
    EXPECT_THAT(outcome.out, HasSubstr("2 periods have no record"));
    const Cells rates = read_cells(scratch / "out/trends/rates.csv");
    EXPECT_THAT(rates.numbers("count"), ElementsAre(2, 0, 1, 0, 0, 0, 0, 0, 0, 1));
    EXPECT_THAT(rates.numbers("population"),
                Pointwise(DoubleNear(1e-12), std::vector<double>{2, 2, 41.0 / 31, 1, 1, 0, 1, 1, 1, 1}));
    EXPECT_NEAR(std::stod(rates.texts.at("rate")[0]), 1000 * (151.0 / 5) / 31, 1e-9);
    EXPECT_EQ(rates.texts.at("rate")[5], "");
    EXPECT_THAT(read_cells(scratch / "out/trends/tests.csv").numbers("periods"), ElementsAre(5, 4));
}

TEST_F(TrendsCommand, AStudyCountsPeopleOrQuantities) {
    for (const auto& [counted, first, last] : {std::tuple{"people", 1, 1}, {"quantity", 3, 4}}) {
        ASSERT_EQ(study(fmt::format("to = 2015-05-31\ncount = '{}'", counted)).status, 0);
        EXPECT_THAT(read_cells(scratch / "out/trends/rates.csv").numbers("count"),
                    ElementsAre(first, 0, 1, 0, 0, 0, 0, 0, 0, last));
    }
    expect_refusal(study("to = 2015-05-30"), "whole periods");
}

}  // namespace
}  // namespace pathmine::test
