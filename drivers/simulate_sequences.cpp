#include "pathmine/analysis/simulate_sequences.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("simulate sequences", "Weekly treatment sequences from planted groups", run_simulate_sequences);

}  // namespace
}  // namespace pathmine
