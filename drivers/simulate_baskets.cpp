#include "pathmine/analysis/simulate_baskets.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("simulate baskets", "Patients' codes with planted pairs", run_simulate_baskets);

}  // namespace
}  // namespace pathmine
