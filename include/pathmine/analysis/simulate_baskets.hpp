#pragma once

#include "pathmine/analysis/basket_input.hpp"
#include "pathmine/simulate/baskets.hpp"

namespace pathmine {

struct SimulateBasketsSettings {
    std::uint64_t n = 10'000;
    BasketOptions baskets;
    BasketFormat format = BasketFormat::long_table;
};
void declare(Settings& settings, SimulateBasketsSettings& simulate);

/// Writes baskets.csv or baskets.txt, and the planted pairs as the table `truth`.
[[nodiscard]] Results run_simulate_baskets(const SimulateBasketsSettings& settings, Context& context);

}  // namespace pathmine
