#include "pathmine/analysis/simulate_episodes.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("simulate episodes", "Sparse intensive-care time series from planted clusters", run_simulate_episodes);

}  // namespace
}  // namespace pathmine
