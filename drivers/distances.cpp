#include "pathmine/analysis/distances.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added = add_command("distances", "Distances between all state sequences", run_distances);

}  // namespace
}  // namespace pathmine
