#include "pathmine/analysis/simulate_trends.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("simulate trends", "Weekly series of areas, with planted changes", run_simulate_trends);

}  // namespace
}  // namespace pathmine
