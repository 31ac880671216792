#include "pathmine/analysis/survival.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>

#include "pathmine/analysis/profiles.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::HasSubstr;

class SurvivalCommand : public testing::Test {
protected:
    Outcome run(const std::string& table, const std::string& words, int ranks = 0) {
        std::vector<std::string> arguments = split(words, ' ');
        arguments.insert(arguments.end(), {scratch.write("in.csv", table), "--overwrite", "--out", scratch / "out"});
        return run_pathmine(arguments, ranks);
    }
    auto tables(const std::string& table, const std::string& words, int ranks = 0) {
        const Outcome outcome = run(table, words, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return csv_files(scratch / "out");
    }

    Scratch scratch;
};

TEST_F(SurvivalCommand, GivesTheSameBytesForAnyRowOrderRanksAndThreads) {
    RandomStream random(1);
    std::vector<std::string> rows(3000);
    for (std::string& row : rows) {
        row = fmt::format("{},{},{},{},s{},{}\n", random.below(900), random.below(3),
                          random.below(50) == 0 ? "NA" : fmt::format("{}", random.normal()), 1 + random.below(3),
                          random.below(4), 0.5 + random.uniform());
    }
    const auto table = [&] { return fmt::format("time,event,x,cluster,site,w\n{}", fmt::join(rows, "")); };
    for (const std::string words :
         {"survival --terms cluster,x --strata site --weight w --weight-type sampling", "profiles --terms x,site"}) {
        const auto expected = tables(table(), words + " --threads 1");
        random.shuffle(rows);
        EXPECT_EQ(tables(table(), words + " --threads 3"), expected);
        EXPECT_EQ(tables(table(), words, 2), expected);
    }
}

TEST_F(SurvivalCommand, ReadsOtherSpellingsAlike) {
    const auto expected = tables("time,event,x\n0.3,1,1.5\n0.3,1,0\n2,0,1\n3,1,0\n", "survival --terms x");
    EXPECT_EQ(tables("time;event;x\n0,3;TRUE;1,5\n0,30000000000000004;TRUE;0\n2;FALSE;1\n3;TRUE;0\n;TRUE;1\n",
                     "survival --terms x"),
              expected);
    EXPECT_EQ(tables("time,event,x\n0.3,2,1.5\n0.3,2,0\n2,1,1\n3,2,0\n", "survival --terms x --event-value 2"),
              expected);
}

TEST_F(SurvivalCommand, NamesSeparationAndCollinearity) {
    const Outcome outcome =
        run("time,event,a,b,g\n1,1,1,2,u\n2,1,0,0,u\n3,0,1,2,v\n4,1,1,2,u\n5,1,0,0,u\n", "survival --terms a,b,g");
    EXPECT_THAT(outcome.out, HasSubstr("Collinear, so left out: b."));
    EXPECT_THAT(outcome.out, HasSubstr("no finite hazard ratio: g=v."));
    EXPECT_EQ(read_cells(scratch / "out/cox.csv").texts.at("hr").back(), "");
}

TEST_F(SurvivalCommand, RefusesWhatItCannotBeSureOf) {
    expect_refusal(run("time,event\n1,1\n2,2\n", "survival"), "--event-value 2");
    expect_refusal(run("time,event\n1,dead\n2,alive\n", "survival"), "--event-value");
    expect_refusal(run("time,event\n1,0\n", "survival"), "has the outcome");
    expect_refusal(run("time,event\n-1,1\n", "survival"), "negative");
    expect_refusal(run("time,event,w\n1,1,2\n", "survival --weight w"), "--weight-type");
    expect_refusal(run("time,event,w\n1,1,2.5\n", "survival --weight w --weight-type frequency"), "whole");
    expect_refusal(run("time,event,g\n1,1,male\n", "survival --terms g --reference g=mal", 2), "\"male\"");
    expect_refusal(run("time,event,g\n1,1,male\n2,1,Male\n", "survival --terms g"), "only in case");
    std::string ages = "time,event,age\n1,1,unknown\n";
    for (int age = 20; age < 40; ++age) ages += fmt::format("1,1,{}\n", age);
    expect_refusal(run(ages, "survival --terms age"), "text in line 2");
}

TEST(SurvivalOfATable, TakesClusterOneAsTheReferenceAndEmptyTextAsMissing) {
    const Table patients{"patients",
                         {{"time", Role::patient, Reals{1, 2, 3, 4, NAN}},
                          {"event", Role::patient, Integers{1, 1, 1, 1, 1}},
                          {"cluster", Role::patient, Integers{2, 1, 2, 1, 2}},
                          {"site", Role::patient, Texts{"a", "a", "a", "", "b"}}}};
    Executor executor;
    Context context{executor};
    const Results survival = analyse_survival(patients, {}, {{"cluster", "", ""}, "site", ""}, context);
    EXPECT_EQ(survival.table("cox").column("term").text(1), "cluster=2");
    EXPECT_NEAR(survival.table("cox").column("hr").number(1), std::sqrt(0.5), 1e-9);  // Of the first three patients.

    const Results profiles = profile_clusters(patients, {{"site", "", ""}}, context);
    EXPECT_EQ(std::get<Integers>(profiles.table("baseline_levels").column("patients").values),
              (Integers{1, 2, 3, 0, 1, 1}));
    EXPECT_THAT(input_error([&] {
                    (void)profile_clusters(patients, {{"sight", "", ""}}, context);
                }),
                HasSubstr("site"));
}

}  // namespace
}  // namespace pathmine::test
