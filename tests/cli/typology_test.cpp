#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "pathmine/sequences/measures.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Typologies : public testing::Test {
protected:
    Outcome attempt(Words words, const std::string& out = "out") {
        words.insert(words.end(), {"--out", scratch / out, "--overwrite", "--threads", "1"});
        return run_pathmine(words);
    }
    std::string run(Words words, const std::string& out = "out") {
        const Outcome outcome = attempt(std::move(words), out);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out;
    }
    std::vector<double> numbers(const std::string& file, const std::string& column) {
        return read_cells(scratch / file).numbers(column);
    }
    std::string study(const std::string& sections) {
        run({"simulate", "claims", "--n", "4000"}, "in");
        return scratch.write("in/more.toml", read_file(scratch / "in/study.toml") + sections);
    }

    Scratch scratch;
    // Hamming distances as between the points 0, 1, 4 and 5.
    std::string four = scratch.write("four.csv",
                                     "id,a,b,arm,c,d,e\n"
                                     "1,A,A,x,A,A,A\n2,B,A,x,A,A,A\n3,B,B,y,B,B,A\n4,B,B,y,B,B,B\n");
};

TEST_F(Typologies, CompareLeavesTheCovariatesOutOfTheSequences) {
    run({"compare", four, "--by", "arm", "--metric", "hamming"});
    EXPECT_THAT(numbers("out/discrepancy.csv", "pseudo_f"), ElementsAre(7));
}

TEST_F(Typologies, CompareJoinsCovariatesByIdAndKeepsTheMissing) {
    const std::string more = scratch.write("more.csv", "id;dose\n9;2\n4;NA\n2;0,5\n3;\n1;0,50\n2;0,5\n");
    run({"compare", four, "--columns", "a,b,c:e", "--covariates", more, "--by", "dose", "--metric", "hamming"});
    EXPECT_THAT(numbers("out/discrepancy.csv", "pseudo_f"), ElementsAre(7));
    EXPECT_THAT(read_cells(scratch / "out/levels.csv").texts.at("level"), ElementsAre("0.5", "missing"));
}

TEST_F(Typologies, CompareRefusesWhatItCannotTest) {
    const auto with = [&](const std::string& table) {
        return attempt({"compare", four, "--by", "g", "--covariates", scratch.write("g.csv", table)});
    };
    expect_refusal(with("id,g\n1,a\n2,a\n3,a\n4,a\n"), "the same for all");
    expect_refusal(with("id,g\n1,a\n2,b\n3,c\n4,d\n"), "4 parameters for 4 patients");
    expect_refusal(with("id,g\n1,a\n2,b\n3,A\n4,b\n"), "differ only in case");
    std::string ages = "id,g,t\n0,unknown,A\n";
    for (int row = 1; row < 60; ++row) ages += fmt::format("{},{},{}\n", row, 20 + row % 20, row % 3);
    expect_refusal(attempt({"compare", scratch.write("ages.csv", ages), "--by", "g"}), "many numbers and some text");
    expect_refusal(with("id,g\n1,a\n2,b\n3,a\n"), "no row for 1 of the 4");
    expect_refusal(with("id,g\n1,a\n2,b\n3,a\n4,b\n1,b\n"), "rows 1 and 5");
    expect_refusal(attempt({"compare", four}), "--by is missing");
    expect_refusal(attempt({"compare", four, "--by", "arm", "--tree", "--permutations", "50"}), "at least 99");
    expect_refusal(attempt({"compare", four, "--by", "arm", "--quantities", "arm"}), "not numbers");
    const std::string weighted = scratch.write("w.csv", "id,g,w,a\n1,x,1.5,A\n2,y,2,B\n3,y,2,A\n");
    expect_refusal(attempt({"compare", weighted, "--by", "g", "--weight", "w", "--weight-type", "frequency"}),
                   "whole numbers");
}

TEST_F(Typologies, AssignReproducesPamOnTheCohortThatItWasFittedTo) {
    run({"simulate", "sequences", "--n", "600", "--periods", "20"}, "in");
    for (const auto& [metric, starts] : {std::pair{"lcs", "1"}, {"om", "2"}, {"dhd", "6"}}) {
        run({"cluster", scratch / "in/sequences.csv", "--method", "pam", "--k", "4", "--metric", metric, "--starts",
             starts},
            "fit");
        run({"assign", scratch / "in/sequences.csv", "--model", scratch / "fit"});
        EXPECT_EQ(numbers("out/clusters.csv", "cluster"), numbers("fit/clusters.csv", "cluster"));
        EXPECT_THAT(std::ranges::count(numbers("out/clusters.csv", "poor_fit"), 1),
                    testing::AllOf(testing::Gt(0), testing::Le(30)));
    }
}

TEST_F(Typologies, AssignFlagsPoorFitsAndRefusesOtherStatesOrPeriods) {
    run({"cluster", four, "--columns", "a,b,c:e", "--k", "2", "--metric", "hamming"}, "fit");
    const auto assign = [&](const std::string& table) {
        return Words{"assign", scratch.write("new.csv", table), "--model", scratch / "fit"};
    };
    run(assign("id,a,b,c,d,e\n7,B,B,B,B,B\n8,A,A,A,B,B\n"));
    EXPECT_THAT(numbers("out/clusters.csv", "cluster"), ElementsAre(2, 1));
    EXPECT_THAT(numbers("out/clusters.csv", "distance"), ElementsAre(1, 2));
    EXPECT_THAT(numbers("out/clusters.csv", "poor_fit"), ElementsAre(0, 1));
    run(assign("id,a,b,c,d,e\n7,B,B,B,B,B\n"));  // Without the state A.
    EXPECT_THAT(numbers("out/clusters.csv", "cluster"), ElementsAre(2));
    expect_refusal(attempt(assign("id,a,b,c,d,e\n7,B,B,C,B,B\n")), "its states are A, B");
    expect_refusal(attempt(assign("id,a,b,c,d,e,f\n7,B,B,B,B,B,B\n")), "6 periods");
}

TEST_F(Typologies, EveryMeasureServesPamAssignAndCompare) {
    run({"simulate", "sequences", "--n", "150", "--periods", "12"}, "in");
    const std::string cohort = scratch / "in/sequences.csv";
    for (const std::string& metric : metric_names()) {
        SCOPED_TRACE(metric);
        run({"cluster", cohort, "--method", "pam", "--k", "3", "--metric", metric, "--normalize"}, "fit");
        run({"assign", cohort, "--model", scratch / "fit"});
        EXPECT_EQ(numbers("out/clusters.csv", "cluster"), numbers("fit/clusters.csv", "cluster"));
        run({"compare", cohort, "--covariates", scratch / "fit/clusters.csv", "--by", "cluster", "--permutations", "1",
             "--metric", metric, "--normalize"});
        EXPECT_NEAR(numbers("out/discrepancy.csv", "pseudo_r2").at(0), numbers("fit/quality.csv", "r2").at(0), 1e-12);
    }
}

TEST_F(Typologies, AssignAndCompareTakeEveryFormat) {
    const std::string first = scratch.write("first.csv", "id,arm,1,2\n1,x,A,A\n2,x,B,A\n3,y,B,B\n4,y,B,B\n");
    const std::string second = scratch.write("second.csv", "id,1,2\n4,C,D\n3,C,C\n2,C,C\n1,C,C\n");
    const std::string rows = scratch.write(
        "long.csv",
        "id,t,u,v,arm\n1,1,A,C,x\n1,2,A,C,x\n2,1,B,C,x\n2,2,A,C,x\n3,1,B,C,y\n3,2,B,C,y\n4,1,B,C,y\n4,2,B,D,y\n");
    const std::string spells = scratch.write(
        "spells.csv", "id,a,b,u,v,arm\n1,1,2,A,C,x\n2,1,1,B,C,x\n2,2,2,A,C,x\n3,1,2,B,C,y\n4,1,1,B,C,y\n4,2,2,B,D,y\n");
    const Words measure = {"--metric", "hamming", "--cweight", "1,2"};  // As between the points 0, 1, 2 and 4.
    const auto joined = [](Words words, const Words& input, const Words& more) {
        words.insert(words.end(), input.begin(), input.end());
        words.insert(words.end(), more.begin(), more.end());
        return words;
    };
    const Words as_long = {rows, "--format", "long", "--time", "t", "--state", "u,v"};
    run(joined({"cluster", "--method", "pam", "--k", "2"}, as_long, measure), "fit");
    for (const Words& input : {Words{first, second, "--channels", "--columns", "1:2"}, as_long,
                               Words{spells, "--format", "spell", "--state", "u,v"}}) {
        run(joined({"assign", "--model", scratch / "fit"}, input, {}));
        EXPECT_THAT(numbers("out/clusters.csv", "distance"), ElementsAre(1, 0, 1, 0));
        run(joined({"compare", "--by", "arm"}, input, measure));
        EXPECT_THAT(numbers("out/discrepancy.csv", "pseudo_r2"), ElementsAre(testing::DoubleEq(1.75 / 3.25)));
    }
}

TEST_F(Typologies, TheNullModelTellsPlantedTypesFromNone) {
    // One Markov chain: all 64 sequences of two states, once each. Two types: mostly A, or mostly B.
    std::string none = "id,a,b,c,d,e,f\n";
    std::string types = none;
    for (unsigned row = 0; row < 64; ++row) {
        none += std::to_string(row);
        types += std::to_string(row);
        for (unsigned t = 0; t < 6; ++t) {
            none += (row >> t & 1U) == 0 ? ",A" : ",B";
            types += (row < 32) == (row % 6 == t) ? ",A" : ",B";
        }
        none += '\n';
        types += '\n';
    }
    const auto check = [&](const std::string& table) {
        return run(
            {"cluster", scratch.write("in.csv", table), "--metric", "hamming", "--k", "2", "--null-cohorts", "39"});
    };
    EXPECT_THAT(check(none), HasSubstr("The structure is weak: cohorts with no types"));
    EXPECT_THAT(check(types), HasSubstr("more distinct than in cohorts with no types"));
}

TEST_F(Typologies, AVariantOfTheGridEqualsTheStudyRunWithItsSettings) {
    const std::string file = study(
        "\n[compare]\nby = [\"sex\", \"age\"]\npermutations = 19\n"
        "[sensitivity]\ncluster.method = [\"ward\", \"pam\"]\n\"sequences.periods\" = [52, 26]\n");
    run({"run", file});
    EXPECT_THAT(numbers("out/compare/discrepancy.csv", "df"), ElementsAre(1, 1));
    const std::vector<double> ari = numbers("out/sensitivity/variants.csv", "ari");
    EXPECT_THAT(ari, ElementsAre(1, 1, testing::Lt(1), testing::Lt(1), testing::Lt(1)));

    std::string text = read_file(scratch / "in/study.toml");
    text.replace(text.find("periods = 52"), 12, "periods = 26");
    run({"run", scratch.write("in/short.toml", text)}, "short");
    // The last term does not depend on how the clusters are numbered.
    const std::vector<double> ratios = numbers("out/sensitivity/hazard_ratios.csv", "hr");
    EXPECT_NEAR(ratios.at(3 * ratios.size() / 5 - 1), numbers("short/survival/cox.csv", "hr").back(), 1e-6);
    EXPECT_EQ(numbers("out/sensitivity/hazard_ranges.csv", "hr").back(), numbers("out/survival/cox.csv", "hr").back());
}

TEST_F(Typologies, AVariedMetricIgnoresCostsThatItDoesNotTake) {
    run({"run", study("\n[sensitivity]\ncluster.metric = [\"lcs\", \"om\"]\ncluster.costs = [2]\n")});
    EXPECT_THAT(numbers("out/sensitivity/variants.csv", "ari"), ElementsAre(1, 1, 1));  // That om is LCS.
}

TEST_F(Typologies, TheGridRefusesMisspeltKeysAndSurvivesAFailedVariant) {
    expect_refusal(attempt({"run", study("\n[sensitivity]\ncluster.metrik = [\"om\"]\n")}), "Did you mean \"metric\"");
    expect_refusal(attempt({"run", study("\n[compare]\nby = \"cluster\"\n")}), "made from the sequences");
    EXPECT_THAT(run({"run", study("\n[sensitivity]\ncluster.k = [1000, 4]\n")}), HasSubstr("Variant 1 could not be"));
    EXPECT_THAT(numbers("out/sensitivity/variants.csv", "k"), ElementsAre(3, 0, 4));
}

}  // namespace
}  // namespace pathmine::test
