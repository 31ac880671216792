#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

void run_into(const Scratch& out, const std::filesystem::path& input, const std::string& words) {
    std::vector<std::string> arguments = split(words, ' ');
    arguments.insert(arguments.end(), {input, "--out", out.path()});
    const Outcome outcome = run_pathmine(arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
}

/// A number of the adjusted model, by R's name for its term.
double adjusted(const Cells& cox, const std::string& term, const std::string& column) {
    for (std::size_t row = 0; row < cox.texts.at("term").size(); ++row) {
        std::string name = cox.texts.at("term")[row];
        std::erase(name, '=');
        if (name == term && cox.texts.at("model")[row] == "adjusted") return cox.numbers(column)[row];
    }
    return NAN;
}

using SurvivalConformance = SharedDataTest;

TEST_F(SurvivalConformance, CoxModelsEqualThoseOfR) {
    const std::map<std::string, std::string> flags = {
        {"veteran", "trt,celltype,karno,age --reference celltype=squamous"},
        {"veteran, strata celltype", "trt,karno --strata celltype"},
        {"lung", "age,sex,ph.ecog,wt.loss"}};
    const Cells expected = read_cells(shared_file("expected/cox.csv"));
    ASSERT_EQ(expected.texts.at("model").size(), 12);
    for (std::size_t row = 0; row < 12; ++row) {
        const std::string& model = expected.texts.at("model")[row];
        const Scratch out;
        run_into(out, shared_file("data/survival/" + split(model, ',').front() + ".csv"),
                 "survival --event status --terms " + flags.at(model));
        const Cells cox = read_cells(out / "cox.csv");
        for (const char* column : {"coef", "se", "p"})
            EXPECT_NEAR(adjusted(cox, expected.texts.at("term")[row], column) / expected.numbers(column)[row], 1, 1e-6);
        const Cells fit = read_cells(out / "cox_fit.csv");
        EXPECT_EQ(fit.numbers("patients").at(0), expected.numbers("n")[row]);
        for (const char* column : {"loglik", "concordance", "ph_global_p"})
            EXPECT_NEAR(fit.numbers(column).at(0) / expected.numbers(column)[row], 1, 1e-6) << model << " " << column;
    }
}

TEST_F(SurvivalConformance, KaplanMeierEqualsThatOfR) {
    const Scratch out;
    run_into(out, shared_file("data/survival/lung.csv"), "survival --event status --terms age,sex,wt.loss");
    const Cells km = read_cells(out / "km.csv");
    const Cells expected = read_cells(shared_file("expected/lung-km.csv"));
    EXPECT_EQ(km.texts.at("group"), expected.texts.at("group"));
    for (const char* column : {"time", "at_risk", "survival", "lower", "upper"})
        EXPECT_THAT(km.numbers(column), testing::Pointwise(testing::DoubleNear(1e-9), expected.numbers(column)));
}

// survival_reference.R made the cohort and the values.
TEST(SurvivalReference, WeightsStrataCompetingRisksAndProfilesEqualThoseOfR) {
    const std::string survival = "survival --terms x,g --reference g=a --strata s --by g";
    const std::map<std::string, std::string> cases = {
        {"plain", survival},
        {"frequency", survival + " --weight f --weight-type frequency"},
        {"sampling", survival + " --weight w --weight-type sampling"},
        {"profiles", "profiles --by s --terms time,g --reference g=a,s=1"}};
    const auto folder = source_folder() / "tests/conformance";
    const auto reference = read_cells(folder / "survival_reference.csv").texts;
    for (const auto& [name, words] : cases) {
        const Scratch out;
        run_into(out, folder / "survival_cohort.csv", words);
        ASSERT_GE(std::ranges::count(reference.at("case"), name), 5);
        for (std::size_t row = 0; row < reference.at("case").size(); ++row) {
            if (reference.at("case")[row] != name) continue;
            const std::string& table = reference.at("table")[row];
            const std::string& column = reference.at("column")[row];
            SCOPED_TRACE(testing::Message() << name << " " << table << " " << column);
            const std::vector<std::string> ours = read_cells(out / (table + ".csv")).texts.at(column);
            const std::vector<std::string> theirs = split(reference.at("numbers")[row], ' ');
            ASSERT_EQ(ours.size(), theirs.size());
            for (std::size_t i = 0; i < ours.size(); ++i) {
                if (theirs[i] == "NA" || ours[i].empty()) {
                    EXPECT_EQ(ours[i].empty(), theirs[i] == "NA");
                } else {
                    EXPECT_NEAR(std::stod(ours[i]), std::stod(theirs[i]), 1e-6 * std::abs(std::stod(theirs[i])));
                }
            }
        }
    }
}

}  // namespace
}  // namespace pathmine::test
