#include "conformance/mvad.hpp"

namespace pathmine::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

TEST_F(Mvad, IndicatorsAndRatesEqualTraMineR) {
    run({"describe"});
    const Cells indicators = read_cells(shared_file("expected/mvad-indicators.csv"));
    for (const char* column : {"id", "entropy", "turbulence", "complexity", "transitions"}) {
        EXPECT_THAT(read_cells(scratch / "indicators.csv").numbers(column),
                    Pointwise(DoubleNear(1e-9), indicators.numbers(column)));
    }
    const auto rates_in = [](const std::filesystem::path& file) {
        const Cells cells = read_cells(file);
        std::map<std::string, double> rates;
        for (const double rate : cells.numbers("rate"))
            rates.emplace(cells.texts.at("from")[rates.size()] + cells.texts.at("to")[rates.size()], rate);
        return rates;
    };
    const auto found = rates_in(scratch / "transitions.csv");
    ASSERT_EQ(found.size(), 36U);
    for (const auto& [pair, rate] : rates_in(shared_file("expected/mvad-transitions.csv")))
        EXPECT_NEAR(found.at(pair), rate, 1e-9);
}

TEST_F(Mvad, DistancesEqualTraMineR) {
    expect_distances("lcs", {}, 0);
    expect_distances("hamming", {"--metric", "hamming"}, 0);
    expect_distances("lcs_auto", {"--normalize"}, 1e-6);
    expect_distances("om_trate", {"--metric", "om", "--costs", "trate"}, 1e-6);
    expect_distances("om_trate_indel1", {"--metric", "om", "--indel", "1"}, 1e-6);
    expect_distances("dhd", {"--metric", "dhd"}, 1e-6);
}

}  // namespace
}  // namespace pathmine::test
