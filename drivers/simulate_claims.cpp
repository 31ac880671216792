#include "pathmine/analysis/simulate_claims.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("simulate claims", "A region's raw records, and a study file that runs on them", run_simulate_claims);

}  // namespace
}  // namespace pathmine
