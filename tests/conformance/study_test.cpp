#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

namespace fs = std::filesystem;

void run_study(const fs::path& study, const fs::path& out) {
    const Outcome outcome = run_pathmine({"run", study, "--out", out, "--overwrite", "--threads", "1"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
}

void simulate_and_run(const Scratch& scratch, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"simulate", "claims", "--uncompressed", "--overwrite", "--out", scratch / "in"});
    ASSERT_EQ(run_pathmine(flags).status, 0);
    run_study(scratch / "in/study.toml", scratch / "out");
}

struct Estimate {
    double coef;
    double se;
};

std::map<std::string, Estimate> adjusted_estimates(const fs::path& out) {
    const Cells cox = read_cells(out / "survival/cox.csv");
    std::map<std::string, Estimate> estimates;
    for (std::size_t row = 0; row < cox.texts.at("term").size(); ++row) {
        if (cox.texts.at("model")[row] == "adjusted")
            estimates[cox.texts.at("term")[row]] = {cox.numbers("coef")[row], cox.numbers("se")[row]};
    }
    return estimates;
}

TEST(SimulatedStudy, RecoversThePlantedClustersAndHazardRatios) {
    const Scratch scratch;
    simulate_and_run(scratch, {"--n", "20000", "--prevalence", "1"});
    const Cells truth = read_cells(scratch / "in/truth.csv");
    std::map<std::string, std::string> group_of;
    for (std::size_t row = 0; row < truth.texts.at("id").size(); ++row)
        group_of[truth.texts.at("id")[row]] = truth.texts.at("group")[row];
    const std::map<std::string, std::string> planted = {
        {"1", "disengaged"}, {"2", "medication only"}, {"3", "integrated"}};
    const Cells found = read_cells(scratch / "out/cluster/clusters.csv");
    const std::vector<std::string>& ids = found.texts.at("id");
    std::size_t right = 0;
    for (std::size_t row = 0; row < ids.size(); ++row)
        right += planted.at(found.texts.at("cluster")[row]) == group_of.at(ids[row]) ? 1 : 0;
    EXPECT_GT(right, ids.size() * 97 / 100);

    const auto estimates = adjusted_estimates(scratch / "out");
    for (const auto& [term, ratio] : std::map<std::string, double>{
             {"cluster=2", 0.7}, {"cluster=3", 0.5}, {"sex=M", 1.3}, {"comorbidity", 1.2}, {"age", 1}}) {
        EXPECT_NEAR(estimates.at(term).coef, std::log(ratio), 3 * estimates.at(term).se) << term;
        EXPECT_LT(estimates.at(term).se, 0.07) << term;
    }
}

TEST(SimulatedStudy, WithNoEffectAbout95PercentOfIntervalsCoverOne) {
    const Scratch scratch;
    double intervals = 0;
    double covering = 0;
    for (int seed = 1; seed <= 40; ++seed) {
        simulate_and_run(scratch, {"--n", "700", "--prevalence", "1", "--effect", "0", "--seed", std::to_string(seed)});
        for (const auto& [term, estimate] : adjusted_estimates(scratch / "out")) {
            ++intervals;
            covering += std::abs(estimate.coef) < 1.96 * estimate.se ? 1 : 0;
        }
    }
    EXPECT_EQ(intervals, 280);
    EXPECT_NEAR(covering / intervals, 0.95, 0.035);
}

class ExampleStudy : public SharedDataTest {
protected:
    /// Runs an example beside a data set's files, and returns the patients left at each step.
    [[nodiscard]] std::vector<double> attrition(const std::string& example, const std::string& data) const {
        for (const auto& file : fs::directory_iterator(shared_file("data/" + data)))
            fs::create_symlink(fs::absolute(file.path()), scratch.path() / file.path().filename());
        run_study(scratch.write(example, read_file(source_folder() / "docs/examples" / example)), scratch / "out");
        return read_cells(scratch / "out/cohort/attrition.csv").numbers("patients");
    }

    Scratch scratch;
};

// The counts were worked out apart, in R.
TEST_F(ExampleStudy, RunsOnOmopTables) {
    EXPECT_THAT(attrition("omop.toml", "eunomia-gibleed"),
                testing::ElementsAre(2694, 2694, 2694, 2694, 2630, 2630, 2551, 2300));
    EXPECT_TRUE(adjusted_estimates(scratch / "out").contains("age"));
}

TEST_F(ExampleStudy, RunsOnMedicareClaims) {
    EXPECT_THAT(attrition("desynpuf.toml", "desynpuf"),
                testing::ElementsAre(1093, 859, 859, 859, 721, 721, 652, 648, 643, 643));
    EXPECT_TRUE(adjusted_estimates(scratch / "out").contains("diagnoses"));
}

TEST_F(ExampleStudy, RunsOnDispensingsAlone) {
    EXPECT_THAT(attrition("dispensings.toml", "adherer"), testing::ElementsAre(100));
    EXPECT_EQ(read_cells(scratch / "out/cluster/clusters.csv").texts.at("id").size(), 100);
}

}  // namespace
}  // namespace pathmine::test
