#include <gmock/gmock.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

/// Set A of the PhysioNet/CinC Challenge 2012 (Silva, Moody, Mark and Celi), as it is.
class PhysioNet : public SharedDataTest {
protected:
    Cells run(const std::string& k, const std::string& table) {
        const Outcome outcome =
            run_pathmine({"episodes", shared_file("data/physionet2012/measurements.csv.gz"), "--variables",
                          "HR,RespRate,SysABP,DiasABP,NISysABP,NIDiasABP,Temp,GCS,Urine,FiO2,Glucose,pH,SaO2",
                          "--outcomes", shared_file("data/physionet2012/outcomes.csv"), "--outcome", "died", "--k", k,
                          "--restarts", "1", "--out", scratch / "out"});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return read_cells(scratch / "out" / table);
    }

    Scratch scratch;
};

TEST_F(PhysioNet, WildValuesGoAndTheSickestKeepTheirReadings) {
    Cells screening = run("2", "screening.csv");
    const auto keeps = [&](const std::string& variable, double value) {
        const auto& names = screening.texts["variable"];
        const std::size_t row = std::ranges::find(names, variable) - names.begin();
        return value >= screening.numbers("low").at(row) && value <= screening.numbers("high").at(row);
    };
    EXPECT_FALSE(keeps("pH", 735) || keeps("pH", 3) || keeps("Temp", -17.8) || keeps("Temp", 0));
    EXPECT_TRUE(keeps("SaO2", 80) && keeps("Glucose", 500) && keeps("Urine", 1000) && keeps("pH", 6.8));
}

// One seed and one start, so the bounds lie a little under the mean of many.
TEST_F(PhysioNet, ClustersPredictDeath) {
    const std::vector<double> aucs = run("20", "prediction.csv").numbers("auc");
    ASSERT_EQ(aucs.size(), 3U);
    EXPECT_NEAR(aucs[0], 0.735, 0.015);
    EXPECT_GT(aucs[1], aucs[0]);
    EXPECT_GT(aucs[2], 0.665);
    EXPECT_GT(std::ranges::min(read_cells(scratch / "out/sizes.csv").numbers("episodes")), 10);
}

}  // namespace
}  // namespace pathmine::test
