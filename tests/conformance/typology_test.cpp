#include "conformance/mvad.hpp"

namespace pathmine::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

auto near(const Numbers& expected) {
    return Pointwise(DoubleNear(1e-8), expected);
}

TEST_F(Mvad, PamIsAtLeastAsGoodAsThatOfTheClusterPackage) {
    run({"cluster", "--method", "pam", "--k", "2:8"});
    EXPECT_THAT(read_cells(scratch / "quality.csv").numbers("total_distance"),
                Pointwise(testing::Le(), read_cells(shared_file("expected/mvad-pam.csv")).numbers("total_distance")));
}

TEST_F(Mvad, DiscrepancyEqualsDissassoc) {
    run({"compare", "--by", "gcse5eq,male,catholic,funemp", "--permutations", "9"});
    const Cells expected = read_cells(shared_file("expected/mvad-discrepancy.csv"));
    for (const char* column : {"pseudo_f", "pseudo_r2", "bartlett", "levene"})
        EXPECT_THAT(read_cells(scratch / "discrepancy.csv").numbers(column), near(expected.numbers(column)));
}

// The figures below are TraMineR's, on LCS distances.
TEST_F(Mvad, WeightedDiscrepancyEqualsDissassocWithWeightsOfMeanOne) {
    run({"compare", "--by", "gcse5eq", "--weight", "weight", "--weight-type", "sampling", "--permutations", "9"});
    const Cells found = read_cells(scratch / "discrepancy.csv");
    EXPECT_THAT(found.numbers("pseudo_f"), near({100.169044038}));
    EXPECT_THAT(found.numbers("pseudo_fbf"), near({100.231336668}));
    EXPECT_THAT(found.numbers("levene"), near({0.0911381213331}));
}

TEST_F(Mvad, AdjustedTermsEqualDissmfacw) {
    run({"compare", "--by", "gcse5eq,male,Grammar", "--permutations", "9"});
    const Cells found = read_cells(scratch / "discrepancy_adjusted.csv");
    EXPECT_THAT(found.numbers("pseudo_f"), near({48.46317324065, 2.99418064304, 13.78348733818, 27.20215546094}));
    EXPECT_THAT(found.numbers("pseudo_r2"), near({0.0613763631682, 0.0037919910367, 0.017456147999, 0.1033508081015}));
}

TEST_F(Mvad, TheTreeHasTheSplitsOfDisstree) {
    run({"compare", "--by", "gcse5eq,male,Grammar,funemp", "--tree", "--tree-depth", "3", "--tree-level", "0.05"});
    EXPECT_THAT(read_cells(scratch / "regression_tree.csv").numbers("patients"),
                near({712, 452, 362, 90, 260, 183, 77}));
}

TEST_F(Mvad, RepresentativesAndEntropiesEqualSeqrepAndSeqstatd) {
    run({"cluster", "--k", "1", "--representatives"});
    EXPECT_THAT(read_cells(scratch / "representatives.csv").numbers("assigned"), near({268, 258, 186}));
    EXPECT_THAT(read_cells(scratch / "representatives.csv").numbers("covered"), near({93, 50, 44}));
    EXPECT_THAT(read_cells(scratch / "coverage.csv").numbers("quality"), near({-0.256339235561}));
    EXPECT_NEAR(read_cells(scratch / "entropy.csv").numbers("entropy").front(), 0.774847988684, 1e-10);
}

}  // namespace
}  // namespace pathmine::test
